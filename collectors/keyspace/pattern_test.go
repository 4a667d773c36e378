package keyspace_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func TestPatternAgreesWithTheServer(t *testing.T) {
	t.Parallel()
	rng := rand.New(rand.NewPCG(2, 2))
	random := func(alphabet string, longest int) string {
		text := make([]byte, rng.IntN(longest+1))
		for i := range text {
			text[i] = alphabet[rng.IntN(len(alphabet))]
		}
		return string(text)
	}
	s := testserver.Start(t)
	var names []string
	for range 150 {
		names = append(names, random(`aabc[]^-\*`, 4))
		testserver.Do(t, s, "set", names[len(names)-1], "")
	}
	for range 4000 {
		pattern := random(`aac**?[[]]^-\`, 7)
		matched, err := s.Client.Keys(t.Context(), pattern).Result()
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range names {
			if want := slices.Contains(matched, name); keyspace.Pattern(pattern).Match(keyspace.Name(name)) != want {
				t.Fatalf("%q on %q: the server says %v", pattern, name, want)
			}
		}
	}
}

func TestRangesOfSpeltBytesSelectThoseBytes(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	testserver.Do(t, s, "mset", "a-b", "", "a\tb", "", "a\xe9b", "", "a*b", "")
	for typed, want := range map[string]string{`*[\x00-\x1f]*`: "a\tb", `a[\x7f-\xff]b`: "a\xe9b", `a\x2ab`: "a*b", `a[a\x2dz]b`: "a-b"} {
		selector := keyspace.Selector{Patterns: []keyspace.Pattern{keyspace.ParsePattern(typed)}}
		offered, err := s.Client.Keys(t.Context(), selector.Glob()).Result()
		got := slices.DeleteFunc(offered, func(name string) bool { return !selector.MatchName(keyspace.Key{Name: keyspace.Name(name)}) })
		if err != nil || !slices.Equal(got, []string{want}) {
			t.Errorf("%s selects %q, %v; want %q", typed, got, err, want)
		}
	}
}
