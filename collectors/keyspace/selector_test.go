package keyspace

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestSelectorMatch(t *testing.T) {
	t.Parallel()
	selector := Selector{
		Prefixes: []Name{"a*["}, Patterns: []Pattern{ParsePattern(`p?\x00*`)},
		Groups: []GroupRule{{Group: mustGroup(t, "g:<n>"), DB: Some(2), Node: "n1"}},
		Names:  NewNameSet(Key{1, "exact"}), Except: []Name{"a*[keep"},
	}
	for r, want := range map[Record]bool{
		{Name: "a*[x"}: true, {Name: "ab[x"}: false, {Name: "a*[keep:1"}: false,
		{Name: "p1\x00z"}: true, {Name: "p1x00"}: false,
		{Name: "g:1", DB: 2, Node: "n1"}: true, {Name: "g:1", DB: 2, Node: "n2"}: false, {Name: "g:1", Node: "n1"}: false,
		{Name: "exact", DB: 1}: true, {Name: "exact"}: false,
	} {
		if selector.Match(&r) != want {
			t.Errorf("%s in db%d on %s: want %v", r.Name, r.DB, r.Node, want)
		}
	}
	if (&Selector{Names: &NameSet{}}).MatchName(Key{Name: "any"}) {
		t.Error("an empty set of names selects a key")
	}
	if (&Selector{Conditions: Conditions{Idle: time.Second}}).Match(&Record{}) {
		t.Error("an unknown idle time meets --idle")
	}
}

func TestGlob(t *testing.T) {
	t.Parallel()
	for want, selector := range map[string]Selector{
		"*":          {Except: []Name{"a"}},
		`a\*\[\\*`:   {Prefixes: []Name{`a*[\`}},
		"user:*":     {Prefixes: []Name{"user:a"}, Names: NewNameSet(Key{0, "user:b"})},
		"u:*:tags":   {Groups: []GroupRule{{Group: mustGroup(t, "u:<n>:<hex>:tags")}}},
		"*a?*":       {Patterns: []Pattern{"*a?*"}},
		"prefix:of*": {Patterns: []Pattern{"prefix:of*a*a*a*b"}},
	} {
		if got := selector.Glob(); got != want {
			t.Errorf("%s: got %s, want %s", &selector, got, want)
		}
	}
}

func TestKeysListsEachKeyOnce(t *testing.T) {
	t.Parallel()
	names := NewNameSet(Key{0, "a"}, Key{3, "a"}, Key{3, "a"}, Key{1, "b"}, Key{0, "skip"})
	names.Add("a", Maybe[int]{})
	selector := Selector{Names: names, Except: []Name{"sk"}}
	keys, _ := selector.Keys(0)
	if got, want := slices.Collect(keys), []Key{{0, "a"}, {3, "a"}, {1, "b"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	selector.Prefixes = []Name{"x"}
	if _, ok := selector.Keys(0); ok {
		t.Error("a prefix needs a scan")
	}
}

func TestUnionSelectsNoMoreThanItsMarks(t *testing.T) {
	t.Parallel()
	union := Union(
		&Selector{Names: NewNameSet(Key{1, "k\n"})},
		&Selector{Groups: []GroupRule{{Group: mustGroup(t, "a:<n>"), DB: Some(2)}}, Conditions: Conditions{NoTTL: true}},
	)
	if got, want := union.String(), `a:<n> in db2, k\x0a without a TTL`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if !union.Match(&Record{DB: 1, Name: "k\n"}) || union.Match(&Record{DB: 2, Name: "a:1", ExpiresAt: 1}) {
		t.Error("the union does not follow its marks")
	}
	if Union().Match(&Record{Name: "a"}) {
		t.Error("no marks select a key")
	}
}

func TestManyStarsTakeNoExponentialTime(t *testing.T) {
	t.Parallel()
	if Pattern(strings.Repeat("a*", 50) + "b").Match(Name(strings.Repeat("a", 10_000))) {
		t.Error("matched without a b")
	}
}

func TestLocksAndQueues(t *testing.T) {
	t.Parallel()
	for name, want := range map[Name][2]bool{
		"order:7:lock": {true, false}, "orderLock_7": {true, false}, "DBLock": {true, false}, "LOCK7": {true, false},
		"bull:mail:7:lock": {true, true}, "queue:mail:7": {false, true}, "celery": {false, true},
		"redisson_delay_queue_timeout:{a}": {false, true},
		"block:7":                          {}, "clock": {}, "BLOCK": {}, "sherlock": {}, "release:1": {}, "celery-task-meta-1": {}, "": {},
	} {
		if got := [2]bool{LooksLikeLock(name), LooksLikeQueue(name)}; got != want {
			t.Errorf("%s: lock and queue are %v, want %v", name, got, want)
		}
	}
}

func TestPreviewIsBounded(t *testing.T) {
	t.Parallel()
	var inspection Inspection
	for inspection.Add([]byte("field"), make([]byte, 1000)) {
	}
	if len(inspection.Preview) != PreviewItems || len(inspection.Preview[0].Value) != PreviewBytes || !inspection.Truncated {
		t.Errorf("got %d items, truncated %v", len(inspection.Preview), inspection.Truncated)
	}
}

// FuzzSelector checks that the glob sent to the server never hides a selected key.
func FuzzSelector(f *testing.F) {
	f.Add("user:<*>:tags", "user:1:tags")
	f.Add(`[a-]\x41*`, "]A")
	f.Add("a*b*c*", "abc")
	f.Add("<...>", "")
	f.Fuzz(func(t *testing.T, typed, name string) {
		selectors := []*Selector{{Prefixes: []Name{ParseName(typed)}}, {Patterns: []Pattern{ParsePattern(typed)}}}
		if group, err := ParseGroup(typed); err == nil {
			selectors = append(selectors, &Selector{Groups: []GroupRule{{Group: group}}})
		}
		for _, selector := range append(selectors, Union(selectors...)) {
			if selector.MatchName(Key{Name: Name(name)}) && !Pattern(selector.Glob()).Match(Name(name)) {
				t.Fatalf("%s selects %q, but its glob %q does not", selector, name, selector.Glob())
			}
			if plain := strings.ReplaceAll(selector.String(), `\`, ""); Spell(plain) != plain {
				t.Fatalf("%q is not printable", selector.String())
			}
		}
	})
}

func TestNameSetAcrossChunks(t *testing.T) {
	t.Parallel()
	var keys []Key
	for i := range 20_000 {
		keys = append(keys, Key{i % 300, Name(word(i) + strings.Repeat("x", i%5000/4999*chunkBytes))})
	}
	set := NewNameSet(keys...)
	for _, key := range keys {
		if !set.Has(key) || set.Has(Key{key.DB + 1, key.Name}) || set.Has(Key{key.DB, key.Name + "!"}) {
			t.Fatalf("%s in db%d", key.Name.Brief(), key.DB)
		}
	}
}
