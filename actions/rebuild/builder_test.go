package rebuild_test

import (
	"context"
	"errors"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
	"weak"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/actions/rebuild"
	"github.com/rdtop/rdtop/collectors/value"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func chunk(kind value.Kind, items ...string) value.Chunk {
	return value.Chunk{Parts: []value.Part{{Kind: kind, Items: items}}}
}

func instant(millis int64) string { return strconv.FormatInt(millis, 10) }

var samples = map[string][]value.Chunk{
	"string":       {chunk(value.StringBytes, "6", "\x00a"), chunk(value.StringBytes, "6", "bc"), chunk(value.StringBytes, "6", "de")},
	"empty string": {chunk(value.StringBytes, "0", "")},
	"list":         {chunk(value.ListItems, "a"), chunk(value.ListItems, "b")},
	"set":          {chunk(value.SetMembers, "a", "b"), chunk(value.SetMembers, "b", "c")},
	"zset":         {chunk(value.ScoredMembers, "a", "1"), chunk(value.ScoredMembers, "b", "2")},
	"hash":         {chunk(value.HashFields, "a", "1"), chunk(value.HashFields, "a", "1", "b", "2")},
	"expiring hash": {
		chunk(value.HashFields, "a", "1"), chunk(value.ExpiringFields, "b", "2", instant(farFuture)), chunk(value.HashFields, "c", "3"),
	},
	"empty stream": {chunk(value.StreamEnd, "0-0", "0", "0-0")},
	"stream": {
		chunk(value.StreamGroup, "g", "2-0", "2"), chunk(value.StreamConsumer, "g", "c"), chunk(value.StreamPending, "1-0", "g", "c", "5", "1"),
		chunk(value.StreamEntry, "2-0", "f", "v"), chunk(value.StreamPending, "2-0", "g", "c", "5", "1"), chunk(value.StreamEnd, "2-0", "2", "0-0"),
	},
}

func TestAnEvictionBeforeAnyCommandIsNoticed(t *testing.T) {
	t.Parallel()
	to := start(t, sandbox.Options{})
	for name, chunks := range samples {
		for evictAt := 1; ; evictAt++ {
			testserver.Do(t, to.Server, "del", "copy")
			builder, sent := rebuild.New("copy", to.options), 0
			send := func(cmds []redis.Cmder) {
				for _, cmd := range cmds {
					if builder.Err() == nil {
						t.Errorf("%s: whole before its commands have run", name)
					}
					if sent++; sent == evictAt+1 {
						testserver.Do(t, to.Server, "del", "copy")
					}
					if err := to.site.Exec(t.Context(), cmd); err != nil {
						t.Fatal(err)
					}
				}
			}
			for _, chunk := range chunks {
				send(builder.Commands(t.Context(), chunk))
			}
			send(builder.Check(t.Context()))
			err := builder.Err()
			if evicted := sent > evictAt; !evicted {
				if err != nil {
					t.Errorf("%s, left alone: %v", name, err)
				}
				break
			}
			if !errors.Is(err, rebuild.ErrNotWhole) {
				t.Errorf("%s, evicted after %d of %d commands: got %v", name, evictAt, sent, err)
			}
		}
	}
}

func TestMissingChunksAndRefusalsAreErrors(t *testing.T) {
	t.Parallel()
	to := start(t, sandbox.Options{})
	for _, chunks := range [][]value.Chunk{nil, samples["string"][:2], samples["stream"][:5]} {
		if err := to.build(t, chunks).Err(); !errors.Is(err, rebuild.ErrNotWhole) {
			t.Errorf("%v: got %v", chunks, err)
		}
	}
	testserver.Do(t, to.Server, "config", "set", "maxmemory", 1)
	for name, chunks := range samples {
		if err := to.build(t, chunks).Err(); !redis.IsOOMError(err) {
			t.Errorf("%s, on a full server: got %v", name, err)
		}
	}
}

func TestFieldTTLsAreShiftedOrReportedDropped(t *testing.T) {
	t.Parallel()
	to := start(t, sandbox.Options{})
	to.options.Shift = 5000
	fields := chunk(value.ExpiringFields, "live", "1", instant(farFuture), "dead", "2", "1000")
	if to.options.FieldTTLs {
		builder := to.build(t, []value.Chunk{fields})
		got := to.Client.HPExpireTime(t.Context(), "copy", "live", "dead").Val()
		if builder.Err() != nil || builder.DroppedFieldTTLs() != 0 || got[0] != farFuture+5000 || got[1] != -2 {
			t.Errorf("expiries %v, %d dropped, %v", got, builder.DroppedFieldTTLs(), builder.Err())
		}
		// The server's clock passes the expiry while the hash is being written.
		to.options.Now = 0
		if err := to.build(t, []value.Chunk{fields}).Err(); err != nil {
			t.Errorf("one field ran out: %v", err)
		}
		if err := to.build(t, []value.Chunk{chunk(value.ExpiringFields, "dead", "2", "1000")}).Err(); !errors.Is(err, rebuild.ErrExpired) {
			t.Errorf("every field ran out: got %v", err)
		}
	}
	to.options.FieldTTLs, to.options.Now = false, time.Now().UnixMilli()
	builder := to.build(t, []value.Chunk{fields})
	if got := to.Client.HKeys(t.Context(), "copy").Val(); builder.Err() != nil || builder.DroppedFieldTTLs() != 1 || len(got) != 1 {
		t.Errorf("fields %v, %d dropped, %v", got, builder.DroppedFieldTTLs(), builder.Err())
	}
	if err := to.build(t, []value.Chunk{chunk(value.ExpiringFields, "dead", "2", "1000")}).Err(); !errors.Is(err, rebuild.ErrExpired) {
		t.Errorf("every field had run out: got %v", err)
	}
}

func TestALongStringNeverGrows(t *testing.T) {
	t.Parallel()
	to := start(t, sandbox.Options{})
	const total, piece = 6 << 20, 1 << 20
	for _, to.options.Upload = range []bool{false, true} {
		testserver.Do(t, to.Server, "del", "copy")
		builder, want := rebuild.New("copy", to.options), ""
		for len(want) < total {
			next := strings.Repeat(strconv.Itoa(len(want)/piece), piece)
			want += next
			if err := to.site.Exec(t.Context(), builder.Commands(t.Context(), chunk(value.StringBytes, strconv.Itoa(total), next))...); err != nil {
				t.Fatal(err)
			}
			if length := to.Client.StrLen(t.Context(), "copy").Val(); length != total {
				t.Fatalf("the string is %d bytes long, and will be copied as it grows", length)
			}
		}
		err := errors.Join(to.site.Exec(t.Context(), builder.Check(t.Context())...), builder.Err())
		if err != nil || to.Client.Get(t.Context(), "copy").Val() != want {
			t.Errorf("upload %v: the string differs, or %v", to.options.Upload, err)
		}
	}
}

func TestCommandsThatHaveRunAreLetGo(t *testing.T) {
	builder := rebuild.New("copy", rebuild.Options{})
	answer := func() weak.Pointer[redis.Cmd] {
		cmd := builder.Commands(context.Background(), chunk(value.SetMembers, "a"))[0].(*redis.Cmd)
		cmd.SetVal(int64(1))
		return weak.Make(cmd)
	}
	first := answer()
	answer()
	runtime.GC()
	if first.Value() != nil || builder.Failure() != nil {
		t.Errorf("the first command is still alive, or %v", builder.Failure())
	}
}
