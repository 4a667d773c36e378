package scan_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func TestInspectShowsEachType(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t, "maxmemory-policy allkeys-lfu")
	live := scanner(t, s.Target())
	for want, command := range map[keyspace.Item][]any{
		{Value: "a\x00b"}:            {"set", "string", "a\x00b"},
		{Value: "item"}:              {"rpush", "list", "item"},
		{Value: "member"}:            {"sadd", "set", "member"},
		{Label: "1.5", Value: "m"}:   {"zadd", "zset", 1.5, "m"},
		{Label: "f", Value: "v"}:     {"hset", "hash", "f", "v"},
		{Label: "7-1", Value: "f=v"}: {"xadd", "stream", "7-1", "f", "v"},
	} {
		testserver.Do(t, s, command...)
		name := command[1].(string)
		found, err := live.Inspect(t.Context(), keyspace.Key{Name: keyspace.Name(name)})
		if err != nil || string(found.Type) != name || !slices.Equal(found.Preview, []keyspace.Item{want}) ||
			found.Truncated || !found.Elements.Known || !found.Frequency.Known {
			t.Errorf("%s: %+v, error %v", name, found, err)
		}
	}
	if _, err := live.Inspect(t.Context(), keyspace.Key{Name: "absent"}); !errors.Is(err, keyspace.ErrNoKey) {
		t.Errorf("a missing key gave %v", err)
	}
}

func TestInspectFetchesLittleOfAHugeValue(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), testserver.Start(t)
	huge := strings.Repeat("x", 8<<20)
	testserver.Do(t, s, "set", "string", huge)
	testserver.Do(t, s, "rpush", "huge-item", huge, "a", "b")
	testserver.Do(t, s, "sadd", "huge-member", huge, "a")
	testserver.Do(t, s, "hset", "huge-field", "huge", huge, "small", "v")
	check(t, s.Load(ctx, 20_000, func(n int) []any { return []any{"hset", "many-fields", n, fmt.Sprintf("%050d", n)} }))
	check(t, s.Load(ctx, 20_000, func(n int) []any { return []any{"rpush", "many-items", fmt.Sprintf("%050d", n)} }))
	live := scanner(t, s.Target())

	sent := func() int64 { bytes, _ := s.Info(ctx).Count("total_net_output_bytes"); return bytes }
	for name, items := range map[keyspace.Name]int{
		"string": 1, "huge-item": 0, "huge-member": 0, "huge-field": 2, "many-fields": keyspace.PreviewItems, "many-items": keyspace.PreviewItems,
	} {
		before := sent()
		found, err := live.Inspect(ctx, keyspace.Key{Name: name})
		if err != nil || len(found.Preview) != items || !found.Truncated || (found.Note != "") != (items == 0) {
			t.Errorf("%s: %d items, truncated %v, note %q, error %v", name, len(found.Preview), found.Truncated, found.Note, err)
		}
		if bytes := sent() - before; bytes > 100<<10 {
			t.Errorf("%s: the server sent %d bytes", name, bytes)
		}
	}
}
