package rdb

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func TestEveryCoreKeyHasAPreview(t *testing.T) {
	t.Parallel()
	for _, name := range fixtureNames() {
		dump := must(Open(save(t, fixture(name))))
		for _, r := range read(t, dump, keyspace.Query{EveryDetail: true}).records {
			got := must(dump.Inspect(t.Context(), r.Key()))
			core := r.Type != "array" && r.Type != "vectorset"
			if got.Record != r || core != (got.Note == "") || core && r.Elements.Value > 0 && len(got.Preview) == 0 {
				t.Errorf("%s: %+v has %d items and the note %q", name, got.Record, len(got.Preview), got.Note)
			}
		}
	}
}

func TestPreviewShowsTheStartOfAValueOfAnySize(t *testing.T) {
	t.Parallel()
	server := testserver.Start(t)
	testserver.Do(t, server, "eval", `
		for i = 1, 40000 do
			local value = redis.sha1hex(i)
			redis.call('rpush', 'list', i .. ':' .. value)
			redis.call('zadd', 'zset', i, value)
			redis.call('xadd', 'stream', i .. '-1', 'n', i, 'sum', value)
		end
		redis.call('xdel', 'stream', '1-1')
		redis.call('hset', 'hash', 'b', 2, 'a', 'one')
		redis.call('set', 'number', -70000)
		redis.call('setrange', 'sparse', 30000000, 'end')
		return redis.call('setrange', 'sparse', 0, 'start')`, 0)
	testserver.Do(t, server, "save")
	dump := must(Open(server.Dir + "/dump.rdb"))
	for name, want := range map[keyspace.Name]struct {
		first     string
		items     int
		truncated bool
	}{
		"list":   {"{ 1:356a192b", keyspace.PreviewItems, true},
		"zset":   {"{40000 ", keyspace.PreviewItems, true},
		"stream": {"{2-1 n=2 sum=da4b9237", keyspace.PreviewItems, true},
		"hash":   {"{a one}", 2, false},
		"number": {"{ -70000}", 1, false},
		"sparse": {"{ start\x00\x00", 1, true},
	} {
		got := must(dump.Inspect(t.Context(), keyspace.Key{Name: name}))
		if len(got.Preview) != want.items || got.Truncated != want.truncated || !strings.HasPrefix(fmt.Sprint(got.Preview[0]), want.first) {
			t.Errorf("%s: %.200q", name, fmt.Sprintf("%+v", got))
		}
	}
	if _, err := dump.Inspect(t.Context(), keyspace.Key{DB: 1, Name: "hash"}); !errors.Is(err, keyspace.ErrNoKey) {
		t.Errorf("a namesake in another database: %v", err)
	}
}
