package rdb

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hdt3213/rdb/model"

	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func numbered(n int) (items []string) {
	for i := range n {
		items = append(items, fmt.Sprint("item", i))
	}
	return items
}

func TestPayloadDecodesExactlyOrIsUndecodable(t *testing.T) {
	t.Parallel()
	numbers := strings.Fields("0 12 13 -1 127 128 -4096 4096 -32769 8388608 -2147483649 9223372036854775807 007 1.0")
	long := func(n int) string { return strings.Repeat("x", n) }
	cases := []struct {
		command   string
		items     []string
		mayRefuse bool
	}{
		{command: "set", items: []string{long(100_000)}},
		{command: "set", items: []string{"-12345"}},
		{command: "set", items: []string{""}},
		{command: "rpush", items: append([]string{"", long(63), long(64), long(126), long(4096)}, numbers...)},
		{command: "rpush", items: numbered(5000)},
		{command: "sadd", items: numbers[:12]},
		{command: "sadd", items: numbered(600)},
		{command: "hset", items: numbers},
		{command: "hset", items: []string{"a", long(16_377), "c", long(16_379), "d", "end"}},
		{command: "hset", items: []string{"b", long(16_378), "d", "end"}, mayRefuse: true},
		{command: "rpush", items: []string{long(20_000), "small"}, mayRefuse: true},
	}
	for _, binary := range testserver.Binaries(t) {
		server := testserver.StartWith(t, sandbox.Options{Binary: binary, Config: []string{"hash-max-ziplist-value 20000"}})
		dump := func(key string) []byte { return []byte(must(server.Client.Dump(t.Context(), key).Result())) }
		for i, c := range cases {
			args := []any{c.command, i}
			for _, item := range c.items {
				args = append(args, item)
			}
			testserver.Do(t, server, args...)
			object, err := DecodePayload(dump(fmt.Sprint(i)))
			if c.mayRefuse && errors.Is(err, ErrUndecodable) {
				continue
			}
			got, want := texts(object), slices.Clone(c.items)
			if c.command != "rpush" {
				slices.Sort(got)
				slices.Sort(want)
			}
			if err != nil || !slices.Equal(got, want) {
				t.Errorf("%s, case %d: %v, %.40q", binary, i, err, got)
			}
		}

		testserver.Do(t, server, "xadd", "stream", "*", "b", 1, "a", 2)
		if _, err := DecodePayload(dump("stream")); !errors.Is(err, ErrUndecodable) {
			t.Errorf("%s, a stream: %v", binary, err)
		}
		testserver.Do(t, server, "hset", "expiring", "soon", 1, "never", 2)
		const expiry = 1 << 42
		if server.Client.Do(t.Context(), "hpexpireat", "expiring", expiry, "fields", 1, "soon").Err() == nil {
			got := must(DecodePayload(dump("expiring"))).(*model.HashObject).FieldExpirations
			if got["soon"] != expiry || got["never"] != 0 {
				t.Errorf("%s, field TTLs: %v", binary, got)
			}
		}
	}
}

func TestPayloadIsCheckedBeforeItIsDecoded(t *testing.T) {
	t.Parallel()
	payload := func(value string) []byte { return sealed([]byte(value + "\x0c\x00")) }
	for name, c := range map[string]struct {
		payload     []byte
		undecodable bool
	}{
		"empty":            {nil, false},
		"wrong checksum":   {append(payload("\x00\x01v")[:12], 0), false},
		"lying count":      {payload("\x02\x80\x7f\xff\xff\xff\x01v"), false},
		"lying intset":     {payload("\x0b" + str("\x02\x00\x00\x00\xff\xff\xff\x7f\x01\x00")), false},
		"module":           {payload("\x07\x01\x00"), true},
		"uncounted":        {payload("\x14" + str("\x09\x00\x00\x00\xff\xff\x01\x01\xff")), true},
		"expands too much": {payload("\x00\xc3\x80\x00\x10\x00\x00\x80\x04\x00\x00\x00" + strings.Repeat("\x00", 1<<20)), true},
	} {
		if _, err := DecodePayload(c.payload); err == nil || errors.Is(err, ErrUndecodable) != c.undecodable {
			t.Errorf("%s: %v", name, err)
		}
	}
}
