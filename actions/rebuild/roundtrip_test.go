package rebuild_test

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/actions/rebuild"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/value"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// place is a server, and rdtop's way to it.
type place struct {
	*sandbox.Server
	site    server.Site
	options rebuild.Options
}

func start(t *testing.T, options sandbox.Options) place {
	t.Helper()
	s := testserver.StartWith(t, options)
	node := testserver.Connect(t, s.Target()).Nodes()[0]
	return place{s, node.DB(0), rebuild.OptionsFor(node)}
}

func (p place) run(t *testing.T, cmds ...[]any) {
	t.Helper()
	pipeline := p.Client.Pipeline()
	for _, args := range cmds {
		pipeline.Do(t.Context(), args...)
	}
	ran, _ := pipeline.Exec(t.Context())
	for _, cmd := range ran {
		if err := cmd.Err(); err != nil && !errors.Is(err, redis.Nil) {
			t.Fatal(cmd.Name(), err)
		}
	}
}

// read gives the chunks of a key after a trip through their stored form.
func (p place) read(t *testing.T, name keyspace.Name, of keyspace.Type, budget int64) (chunks []value.Chunk) {
	t.Helper()
	for chunk, err := range value.Read(t.Context(), p.site, name, of, func() int64 { return budget }) {
		stored, _ := chunk.AppendBinary(nil)
		if err := errors.Join(err, chunk.UnmarshalBinary(stored)); err != nil {
			t.Fatal(err)
		}
		chunks = append(chunks, chunk)
	}
	return chunks
}

// build makes "copy" in one pipeline.
func (p place) build(t *testing.T, chunks []value.Chunk) *rebuild.Builder {
	t.Helper()
	testserver.Do(t, p.Server, "del", "copy")
	builder := rebuild.New("copy", p.options)
	var cmds []redis.Cmder
	for _, chunk := range chunks {
		cmds = append(cmds, builder.Commands(t.Context(), chunk)...)
	}
	if err := p.site.Exec(t.Context(), append(cmds, builder.Check(t.Context())...)...); err != nil {
		t.Fatal(err)
	}
	return builder
}

func fingerprint(chunks []value.Chunk) [32]byte {
	var f value.Fingerprint
	for _, chunk := range chunks {
		f.Add(chunk)
	}
	return f.Sum()
}

// describe lists a key's contents without the code under test, leaving out what needs more than shared.
func (p place) describe(t *testing.T, key string, of keyspace.Type, shared value.Features) (lines []string) {
	t.Helper()
	ctx := t.Context()
	switch of {
	case keyspace.String:
		return []string{p.Client.Type(ctx, key).Val(), p.Client.Get(ctx, key).Val()}
	case keyspace.List:
		return p.Client.LRange(ctx, key, 0, -1).Val()
	case keyspace.Set:
		return slices.Sorted(slices.Values(p.Client.SMembers(ctx, key).Val()))
	case keyspace.SortedSet:
		for _, z := range p.Client.ZRangeWithScores(ctx, key, 0, -1).Val() {
			lines = append(lines, fmt.Sprintf("%q %b", z.Member, z.Score))
		}
	case keyspace.Hash:
		hash := p.Client.HGetAll(ctx, key).Val()
		fields := slices.Sorted(maps.Keys(hash))
		for _, field := range fields {
			lines = append(lines, field, hash[field])
		}
		if shared.FieldTTLs {
			lines = append(lines, fmt.Sprint(p.Client.HPExpireTime(ctx, key, fields...).Val()))
		}
	default:
		return p.describeStream(t, key, shared)
	}
	return lines
}

func (p place) describeStream(t *testing.T, key string, shared value.Features) (lines []string) {
	t.Helper()
	fields := func(reply any) map[any]any {
		named := map[any]any{}
		for pair := range slices.Chunk(reply.([]any), 2) {
			named[pair[0]] = pair[1]
		}
		return named
	}
	note := func(facts ...any) { lines = append(lines, fmt.Sprintf("%q", facts)) }
	reply, err := p.Client.Do(t.Context(), "xinfo", "stream", key, "full", "count", 0).Result()
	if err != nil {
		t.Fatal(err)
	}
	stream := fields(reply)
	note(stream["length"], stream["last-generated-id"], stream["entries"])
	if shared.StreamCounters {
		note(stream["entries-added"], stream["max-deleted-entry-id"])
	}
	for _, reply := range stream["groups"].([]any) {
		group := fields(reply)
		note(group["name"], group["last-delivered-id"])
		if shared.StreamCounters {
			note(group["entries-read"])
		}
		for _, reply := range group["pending"].([]any) {
			pending := reply.([]any)
			claimedLongAgo := (pending[2].(int64)+30_000)/60_000 == (1_600_000_000_000+30_000)/60_000
			note(pending[0], pending[1], claimedLongAgo, pending[3])
		}
		for _, reply := range group["consumers"].([]any) {
			if name := fields(reply)["name"]; name != "" || shared.ReleasedEntries {
				note(name)
			}
		}
	}
	return lines
}

func TestRoundTripBetweenEveryPairOfServers(t *testing.T) {
	t.Parallel()
	binaries := testserver.Binaries(t)
	for index, binary := range binaries {
		t.Run(fmt.Sprint(index, filepath.Base(binary)), func(t *testing.T) {
			t.Parallel()
			source := start(t, sandbox.Options{Binary: binary})
			var destinations []place
			for _, binary := range binaries {
				destinations = append(destinations, start(t, sandbox.Options{Binary: binary}))
			}
			for seed := range uint64(max(20/len(binaries), 6)) {
				for _, of := range coreTypes {
					source.run(t, append([][]any{{"del", "k"}}, generate(seed+100*uint64(index), of, source.options.Features)...)...)
					t.Run(fmt.Sprint(of, seed), func(t *testing.T) { roundTrip(t, source, destinations, of) })
				}
			}
		})
	}
}

func roundTrip(t *testing.T, source place, destinations []place, of keyspace.Type) {
	ways := map[string][]value.Chunk{"read": source.read(t, "k", of, 4096)}
	decodedType, decoded, err := value.Decode([]byte(source.Client.Dump(t.Context(), "k").Val()))
	switch {
	case err == nil && decodedType == of:
		ways["decoded"] = decoded
	case !errors.Is(err, value.ErrUndecodable) || !mayBeUndecodable(ways["read"]):
		t.Errorf("decoded as %q: %v", decodedType, err)
	}
	want := fingerprint(ways["read"])
	for _, to := range destinations {
		a, b := source.options, to.options
		shared := value.Features{
			FieldTTLs: a.FieldTTLs && b.FieldTTLs, StreamCounters: a.StreamCounters && b.StreamCounters,
			ReleasedEntries: a.ReleasedEntries && b.ReleasedEntries,
		}
		original := source.describe(t, "k", of, shared)
		for way, chunks := range ways {
			if err := to.build(t, chunks).Err(); err != nil {
				t.Fatalf("%s, to %+v: %v", way, b.Features, err)
			}
			if copied := to.describe(t, "copy", of, shared); !slices.Equal(original, copied) {
				at := 0
				for at < min(len(original), len(copied)) && original[at] == copied[at] {
					at++
				}
				t.Fatalf("%s, to %+v: from line %d, %.200q became %.200q", way, b.Features, at, original[at:min(at+2, len(original))], copied[at:min(at+2, len(copied))])
			}
			if fingerprint(chunks) != want || fingerprint(to.read(t, "copy", of, 1<<20)) != want {
				t.Errorf("%s, to %+v: the fingerprint changed", way, b.Features)
			}
		}
	}
}

// mayBeUndecodable knows the values that hdt3213/rdb gets wrong.
func mayBeUndecodable(chunks []value.Chunk) bool {
	return slices.ContainsFunc(chunks, func(chunk value.Chunk) bool {
		part := chunk.Parts[0]
		return part.Kind.Type() == keyspace.Stream ||
			part.Kind == value.ListItems && slices.ContainsFunc(part.Items, func(item string) bool { return len(item) > 8000 })
	})
}
