package doctor

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/rdb"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// dataBytes is used memory without the buffers of clients, as the server last counted them.
func (v *visit) dataBytes() int64 {
	v.Client.Ping(v.Context())
	used := v.info("used_memory")
	for _, client := range parseClients("", v.Client.ClientList(v.Context()).Val()) {
		used -= client.Bytes
	}
	return used
}

// saves requires that the change frees what each finding promised, within 20%.
func (v *visit) saves(change func(), findings ...*Finding) {
	v.Helper()
	before := v.dataBytes()
	change()
	freed := before - v.dataBytes()
	for _, f := range findings {
		if math.Abs(share(f.Saving, freed)-1) > 0.2 {
			v.Errorf("%d bytes were promised, and %d freed", f.Saving, freed)
		}
	}
}

func (v *visit) examineDump() *Snapshot {
	v.Helper()
	v.do("save")
	dump, err := rdb.Open(filepath.Join(v.Dir, "dump.rdb"))
	testserver.Check(v.T, err)
	d := ForDump(dump.Header().Model(), dump)
	s, err := d.Examine(v.Context(), DefaultWindow, keyspace.Maybe[int]{}, false)
	testserver.Check(v.T, err)
	return s
}

func TestEncodingAdviceSavesWhatItSays(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		command, setting string
		keys             int
		within, past     int
		item             func(n, size int) []any
		elements         func(size int) int
	}{
		"sorted set": {command: "zadd", setting: "zset-max-*-entries", keys: 200, within: 128, past: 140, item: func(n, _ int) []any { return []any{n, fmt.Sprint("player-", n)} }},
		"hash":       {command: "hset", setting: "hash-max-*-entries", keys: 80, within: 512, past: 600, item: func(n, _ int) []any { return []any{fmt.Sprint("field-", n), "some value"} }},
		"intset":     {command: "sadd", setting: "set-max-intset-entries", keys: 120, within: 512, past: 600, item: func(n, _ int) []any { return []any{100000 + n} }},
		"long value": {
			command: "hset", setting: "hash-max-*-value", keys: 3000, within: 64, past: 70, elements: func(int) int { return 20 },
			item: func(n, size int) []any {
				return []any{fmt.Sprint("field-", n), strings.Repeat("v", max(8, size*(1-n)))}
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := newVisit(t)
			v.arriveAndTouch()
			write := func(size int) {
				v.do("flushall")
				elements := size
				if c.elements != nil {
					elements = c.elements(size)
				}
				v.load(c.keys, func(key int) []any {
					command := []any{c.command, fmt.Sprint("board:", key)}
					for n := range elements {
						command = append(command, c.item(n, size)...)
					}
					return command
				})
			}
			write(c.within)
			quiet(t, v.examine(), Encoding)

			write(c.past)
			f := fires(t, v.examine(), Encoding, Note, "board:<n> sit just past")
			words := strings.Fields(f.Commands[0])
			setting, value := words[len(words)-2], words[len(words)-1]
			if matched, _ := filepath.Match(c.setting, setting); !matched || len(f.Commands) > 1 {
				t.Fatal(f.Commands)
			}
			v.saves(func() {
				v.do("config", "set", setting, value)
				write(c.past)
			}, f)
			quiet(t, v.examine(), Encoding)
		})
	}
}

func TestStringsJustTooLongToEmbed(t *testing.T) {
	v := newVisit(t)
	v.arriveAndTouch()
	longest := 1
	for ; v.Client.Set(v.Context(), "tag:x10000", strings.Repeat("v", longest+1), 0).Err() == nil; longest++ {
		if v.Client.ObjectEncoding(v.Context(), "tag:x10000").Val() != "embstr" {
			break
		}
	}
	write := func(size int) {
		v.do("flushall")
		// Just short of a power of two, no rehash is under way to blur the saving.
		v.load(16300, func(n int) []any { return []any{"set", fmt.Sprint("tag:x", 10000+n), strings.Repeat("v", size)} })
	}
	write(longest + 30)
	quiet(t, v.examine(), Encoding)

	write(longest + 2)
	v.saves(func() { write(longest) }, fires(t, v.examine(), Encoding, Note, "up to 2 bytes less"))
}

func TestSmallStrings(t *testing.T) {
	v := newVisit(t)
	const count = 30000
	write := func(step int) {
		v.do("flushall")
		v.load(count, func(n int) []any { return []any{"set", fmt.Sprint("views:", 1000000+n*step), 100000 + n} })
	}
	write(1000)
	quiet(t, v.examine(), SmallStrings)

	write(1)
	live, dump := fires(t, v.examine(), SmallStrings, Note, "views:<n>"), fires(t, v.examineDump(), SmallStrings, Note, "views:<n>")
	v.saves(func() {
		v.do("flushall")
		v.load(count, func(n int) []any { return []any{"hset", fmt.Sprint("views:", 10000+n/100), n % 100, 100000 + n} })
	}, live, dump)
}

func TestADumpGetsTheRulesThatNeedNoServer(t *testing.T) {
	v := newVisit(t)
	v.do("setrange", "blob", 9<<20, "x")
	v.fill("lock", 3, 1, "ex", 600)
	v.fill("lock", 1, 1)
	write := func() {
		v.load(200*140, func(n int) []any { return []any{"zadd", fmt.Sprint("board:", n%200), n, fmt.Sprint("player-", n)} })
	}
	write()
	s := v.examineDump()
	fires(t, s, BigKey, Warning, "blob")
	fires(t, s, StuckLock, Warning, "lock:0")
	if why := whyUnchecked(s, NoTTLClog); why != "it needs a live server" {
		t.Error(why)
	}
	v.saves(func() {
		v.do("config", "set", "zset-max-ziplist-entries", "256")
		v.load(200, func(n int) []any { return []any{"del", fmt.Sprint("board:", n)} })
		write()
	}, fires(t, s, Encoding, Note, "board:<n>"))
}
