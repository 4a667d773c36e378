package scan_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/scan"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

var check = testserver.Check

// result is all that a stream emitted.
type result struct {
	keyspace.Progress
	records map[keyspace.Key]keyspace.Record
	emitted int
	err     error
}

func (r result) record(name string) keyspace.Record {
	return r.records[keyspace.Key{Name: keyspace.Name(name)}]
}

func (r result) noted(text string) bool { return strings.Contains(strings.Join(r.Notes, "\n"), text) }

// wantExactly requires a complete stream of that many keys, each once.
func (r result) wantExactly(t *testing.T, keys int) {
	t.Helper()
	if r.err != nil || !r.Complete || r.MayRepeat || len(r.records) != keys || r.emitted != keys {
		t.Fatalf("want %d keys; got %d in %d records, error %v, progress %+v", keys, len(r.records), r.emitted, r.err, r.Progress)
	}
}

func scanner(t *testing.T, target server.Target) *scan.Scanner {
	t.Helper()
	return scan.New(testserver.Connect(t, target), server.NewThrottle(0))
}

// stream runs a query, calling each watcher after each batch.
func stream(t *testing.T, s *scan.Scanner, query keyspace.Query, watchers ...func(*result)) result {
	t.Helper()
	r := result{records: map[keyspace.Key]keyspace.Record{}}
	r.err = s.Stream(t.Context(), query, func(batch keyspace.Batch) error {
		for _, record := range batch.Records {
			r.records[record.Key()] = record
		}
		r.emitted, r.Progress = r.emitted+len(batch.Records), batch.Progress
		for _, watch := range watchers {
			watch(&r)
		}
		return nil
	})
	return r
}

// once returns a watcher that acts when that many records have come.
func once(after int, act func()) func(*result) {
	done := false
	return func(r *result) {
		if !done && r.emitted >= after {
			done = true
			act()
		}
	}
}

func numbered(prefix string) func(int) []any {
	return func(n int) []any { return []any{"set", fmt.Sprint(prefix, n), "value"} }
}

func startWithKeys(t *testing.T, keys int, config ...string) *sandbox.Server {
	t.Helper()
	s := testserver.Start(t, config...)
	check(t, s.Load(t.Context(), keys, numbered("key:")))
	return s
}

func calls(t *testing.T, s *sandbox.Server, command string) int64 {
	t.Helper()
	count, _ := server.ParseInfo(s.Client.Info(t.Context(), "commandstats").Val()).Nested("cmdstat_" + command).Count("calls")
	return count
}

func TestEveryKeyIsMeasuredOnceInEveryDatabase(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), startWithKeys(t, 3000)
	odd := []string{"", "a b", "quote\"'", "line\nbreak", "nul\x00", "\x1b[2J", "\xff\xfe", "键🔑", strings.Repeat("n", 1<<20)}
	for _, name := range odd {
		testserver.Do(t, s, "set", name, "v")
	}
	const farFuture = 9_000_000_000_000_000
	testserver.Do(t, s, "pexpireat", "key:1", farFuture)
	testserver.Do(t, s, "expire", "key:2", 3600)
	testserver.Do(t, s, "move", "key:3", 9)

	got := stream(t, scanner(t, s.Target()), keyspace.Query{})
	got.wantExactly(t, 3000+len(odd))
	for _, name := range append(odd, "key:0", "key:2") {
		if r := got.record(name); r.Bytes != s.Client.MemoryUsage(ctx, name).Val() || r.Type != keyspace.String || r.HasTTL() != (name == "key:2") {
			t.Errorf("%.20q: %d bytes, type %q, expiry %d", name, r.Bytes, r.Type, r.ExpiresAt)
		}
	}
	if at := got.record("key:1").ExpiresAt; at < farFuture || at > farFuture+60_000 {
		t.Errorf("expiry %d, want %d and never less", at, farFuture)
	}
	if ttl := got.record("key:2").TTL; ttl < 3500_000 || ttl > 3600_000 {
		t.Errorf("TTL of an hour read as %d ms", ttl)
	}
	want := []keyspace.Part{{DB: 0, Examined: 3008, Expected: 3008}, {DB: 9, Examined: 1, Expected: 1}}
	if !slices.Equal(got.Parts, want) {
		t.Errorf("parts %+v, want %+v", got.Parts, want)
	}
	stream(t, scanner(t, s.Target()), keyspace.Query{DB: keyspace.Some(9)}).wantExactly(t, 1)
	stream(t, scanner(t, s.Target()), keyspace.Query{DB: keyspace.Some(4)}).wantExactly(t, 0)
}

func TestDetailGoesToLargeKeysAndASample(t *testing.T) {
	t.Parallel()
	const keys = 40_000
	s := startWithKeys(t, keys)
	check(t, s.Load(t.Context(), 600, func(n int) []any { return []any{"hset", "large", n, "value"} }))

	got := stream(t, scanner(t, s.Target()), keyspace.Query{})
	got.wantExactly(t, keys+1)
	sampled := 0
	for _, r := range got.records {
		if r.Sampled {
			sampled++
		}
		if r.Sampled && (r.Type == "" || !r.Idle.Known) {
			t.Fatalf("a sampled key lacks detail: %+v", r)
		}
	}
	if large := got.record("large"); large.Type != keyspace.Hash || large.Encoding != "hashtable" {
		t.Errorf("the large key lacks detail: %+v", large)
	}
	if asked := calls(t, s, "type"); sampled < keys/10 || asked > keys/2 {
		t.Errorf("%d keys sampled and %d asked for their type, of %d", sampled, asked, keys)
	}
}

func TestSampleStopsEarlyAndCoversEachDatabase(t *testing.T) {
	t.Parallel()
	s := startWithKeys(t, 4000)
	testserver.Do(t, s, "swapdb", 0, 1)
	check(t, s.Load(t.Context(), 16_000, numbered("key:")))

	got := stream(t, scanner(t, s.Target()), keyspace.Query{Sample: 2000})
	if got.err != nil || got.Complete || len(got.Parts) != 2 {
		t.Fatalf("error %v, progress %+v", got.err, got.Progress)
	}
	for _, part := range got.Parts {
		if share := float64(part.Examined) / float64(part.Expected); share < 0.1 || share > 0.13 {
			t.Errorf("a tenth was asked for: %+v", part)
		}
	}
}

func TestIdleTimesAreLeftAsTheyWere(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), testserver.Start(t)
	testserver.Do(t, s, "rpush", "fresh", "a", "b")
	testserver.Do(t, s, "restore", "old", 0, s.Client.Dump(ctx, "fresh").Val(), "idletime", 7200)
	topology := testserver.Connect(t, s.Target())

	query := keyspace.Query{EveryDetail: true, Selector: &keyspace.Selector{Conditions: keyspace.Conditions{Idle: time.Hour}}}
	got := stream(t, scan.New(topology, server.NewThrottle(0)), query)
	got.wantExactly(t, 1)
	if idle := s.Client.ObjectIdleTime(ctx, "old").Val(); idle < time.Hour {
		t.Errorf("the scan reset the idle time to %v", idle)
	}
	if noTouch := topology.Nodes()[0].Can.NoTouch; got.record("old").Elements.Known != noTouch || got.noted("lengths are unknown") == noTouch {
		t.Errorf("NO-TOUCH %v, but length %+v and notes %q", noTouch, got.record("old").Elements, got.Notes)
	}
}

func TestSkewedCollectionsAreRankedByTheirRealSize(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), testserver.Start(t)
	sized := func(name string, head, tail int) func(int) []any {
		return func(n int) []any {
			length := tail
			if n < 200 {
				length = head
			}
			return []any{"zadd", name, n, fmt.Sprintf("%0*d", length, n)}
		}
	}
	check(t, s.Load(ctx, 3000, sized("looks-small", 4, 1000)))
	check(t, s.Load(ctx, 3000, sized("looks-large", 3000, 4)))

	got := stream(t, scanner(t, s.Target()), keyspace.Query{})
	for _, name := range []string{"looks-small", "looks-large"} {
		if truth := s.Client.MemoryUsage(ctx, name, 0).Val(); got.record(name).Bytes < truth*9/10 || got.record(name).Bytes > truth*11/10 {
			t.Errorf("%s: %d bytes, really %d", name, got.record(name).Bytes, truth)
		}
	}
}

func TestSelectorsSpareTheServer(t *testing.T) {
	t.Parallel()
	s := startWithKeys(t, 5000)
	check(t, s.Load(t.Context(), 20, numbered("k[e]y:")))
	testserver.Do(t, s, "expire", "k[e]y:0", 1000)
	live := scanner(t, s.Target())

	names := &keyspace.NameSet{}
	names.Add("key:7", keyspace.Maybe[int]{})
	names.Add("absent", keyspace.Maybe[int]{})
	stream(t, live, keyspace.Query{Selector: &keyspace.Selector{Names: names}}).wantExactly(t, 1)
	if scans := calls(t, s, "scan"); scans != 0 {
		t.Errorf("exact names took %d SCANs", scans)
	}

	selector := &keyspace.Selector{Prefixes: []keyspace.Name{"k[e]y:"}, Conditions: keyspace.Conditions{NoTTL: true, Type: keyspace.String}}
	got := stream(t, live, keyspace.Query{Selector: selector})
	got.wantExactly(t, 19)
	if asked := calls(t, s, "pttl") + calls(t, s, "pexpiretime"); asked > 30 || got.Examined != 5020 {
		t.Errorf("%d keys were asked about, and %d examined", asked, got.Examined)
	}
}

func TestAFirstScanEvictsNothingWhenHeadroomIsTight(t *testing.T) {
	t.Parallel()
	for _, prefix := range []string{"k", strings.Repeat("long-name:", 40)} {
		ctx, s := t.Context(), testserver.Start(t, "maxmemory-policy allkeys-lru")
		check(t, s.Load(ctx, 8000, func(n int) []any {
			write := [][]any{{"set", "v"}, {"hset", "f", "v"}, {"rpush", "v"}, {"sadd", "v"}, {"zadd", 1, "v"}, {"xadd", "*", "f", "v"}}[n%6]
			return slices.Insert(write, 1, any(fmt.Sprint(prefix, n)))
		}))
		testserver.Do(t, s, "config", "set", "maxmemory", 0)
		used, _ := s.Info(ctx).Count("used_memory")
		testserver.Do(t, s, "config", "set", "maxmemory", used+300<<10)

		got := stream(t, scanner(t, s.Target()), keyspace.Query{})
		if evicted := s.Info(ctx)["evicted_keys"]; evicted != "0" {
			t.Fatalf("%s keys were evicted", evicted)
		}
		if got.wantExactly(t, 8000); got.record(prefix+"1").Type != keyspace.Hash || !got.noted("lengths are unknown") {
			t.Errorf("record %+v, notes %q", got.record(prefix+"1"), got.Notes)
		}
	}
}

func TestShrinkingKeyspaceIsMarked(t *testing.T) {
	t.Parallel()
	s := startWithKeys(t, 20_000)
	got := stream(t, scanner(t, s.Target()), keyspace.Query{}, once(500, func() { s.Client.FlushAll(t.Context()) }))
	if got.err != nil || !got.MayRepeat || !got.noted("shrank") {
		t.Fatalf("error %v, progress %+v", got.err, got.Progress)
	}
}

func TestPauseHoldsTheScanAndSaysSo(t *testing.T) {
	t.Parallel()
	s := startWithKeys(t, 2000)
	throttle := server.NewThrottle(0)
	throttle.SetPaused(true)
	held := -1
	got := stream(t, scan.New(testserver.Connect(t, s.Target()), throttle), keyspace.Query{}, func(r *result) {
		if r.Waiting == "paused" {
			held = r.emitted
			throttle.SetPaused(false)
		}
	})
	if got.wantExactly(t, 2000); held != 0 {
		t.Errorf("%d keys came during the pause", held)
	}
}

func TestAnErrorFromEmitEndsTheStream(t *testing.T) {
	t.Parallel()
	enough, batches := errors.New("enough"), 0
	err := scanner(t, startWithKeys(t, 5000).Target()).Stream(t.Context(), keyspace.Query{}, func(keyspace.Batch) error {
		batches++
		return enough
	})
	if !errors.Is(err, enough) || batches != 1 {
		t.Fatalf("error %v after %d batches", err, batches)
	}
}
