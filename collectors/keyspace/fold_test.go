package keyspace

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// word returns a different plain word for each number.
func word(n int) string {
	return "w" + strings.Map(func(r rune) rune { return r - '0' + 'g' }, fmt.Sprint(n))
}

// randomRecords returns different keys whose names crowd some levels and skew others.
func randomRecords(rng *rand.Rand, count int) []Record {
	odd := []string{"", "7", "t9", sampleUUID, "<n>", "<*>", "\xff", "a.b", "x_y", "2024-01-02", strings.Repeat("q:", 16)}
	ends := [][]string{{":"}, {":", ":", "/"}, {"_", ".", ":"}}[rng.IntN(3)]
	seen, variety := map[Key]bool{}, 2+rng.IntN(60)
	var records []Record
	for range count {
		var name strings.Builder
		for depth := rng.IntN(4); ; depth-- {
			switch rng.IntN(8) {
			case 0:
				name.WriteString(odd[rng.IntN(len(odd))])
			case 1:
				fmt.Fprint(&name, rng.IntN(1000))
			case 2, 3, 4:
				name.WriteString("hot")
			default:
				name.WriteString(word(rng.IntN(variety)))
			}
			if depth == 0 {
				break
			}
			name.WriteString(ends[rng.IntN(len(ends))])
		}
		r := Record{Name: Name(name.String()), DB: rng.IntN(2), Node: []string{"a", "b"}[rng.IntN(2)], Bytes: rng.Int64N(1000) + 1}
		if rng.IntN(2) == 0 {
			r.ExpiresAt, r.TTL = 1e12, rng.Int64N(100)-5
		}
		if rng.IntN(100) == 0 {
			r.Bytes <<= 14
		}
		if !seen[r.Key()] {
			seen[r.Key()], records = true, append(records, r)
		}
	}
	return records
}

func summarise(tree *Tree, records ...Record) *Summary {
	for i := range records {
		tree.Add(&records[i])
	}
	return tree.Summary(Progress{Complete: true})
}

func tallyOf(records []Record, selector *Selector) (sum Tally) {
	for i := range records {
		if selector.Match(&records[i]) {
			sum.add(&records[i])
		}
	}
	return sum
}

// crampedTree folds and overflows with few keys.
func crampedTree(rng *rand.Rand) *Tree {
	tree := NewTree(5)
	tree.fanOut, tree.budget = 3+rng.IntN(20), 30+rng.IntN(400)
	return tree
}

func TestMarkedRowSelectsExactlyWhatItCounted(t *testing.T) {
	t.Parallel()
	var exclusions, overflows int
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 3))
		records := randomRecords(rng, 500)
		whole := summarise(crampedTree(rng), records...)
		view := whole.Narrow([]Filter{{}, {}, {NoTTL: true}, {Text: "HOT"}, {Node: "b", Text: "<"}}[seed%5])
		var visit func(path Path, total Tally)
		visit = func(path Path, total Tally) {
			var sum Tally
			for _, row := range view.Level(path) {
				sum = sum.Plus(row.Tally)
				if row.Kind == BranchRow {
					visit(row.Path, row.Tally)
				}
				selector := row.Selector()
				if selector == nil {
					overflows++
					continue
				}
				if len(selector.Groups) > 0 {
					exclusions += len(selector.Groups[0].Without)
				}
				if got := tallyOf(records, selector); got != row.Tally {
					t.Fatalf("seed %d: %s in db%d counts %+v, and selects %+v", seed, row, row.DB, row.Tally, got)
				}
			}
			if sum != total {
				t.Fatalf("seed %d: %s counts %+v, and its rows %+v", seed, path, total, sum)
			}
		}
		visit(Path{}, view.Tally)
	}
	if exclusions == 0 || overflows == 0 {
		t.Errorf("the trees had %d exclusions and %d overflows", exclusions, overflows)
	}
}

func TestTotalsHoldInAnyOrder(t *testing.T) {
	t.Parallel()
	for seed := range uint64(60) {
		rng := rand.New(rand.NewPCG(seed, 4))
		records := randomRecords(rng, 600)
		want, first := tallyOf(records, &Selector{}), summarise(crampedTree(rng), records...)
		rng.Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
		second := summarise(crampedTree(rng), records...)
		if first.Tally != want || second.Tally != want {
			t.Fatalf("seed %d: got %+v and %+v, want %+v", seed, first.Tally, second.Tally, want)
		}
		for i, r := range first.Biggest("") {
			if other := second.Biggest("")[i]; other.Bytes != r.Bytes {
				t.Fatalf("seed %d: biggest %d is %d or %d bytes", seed, i, r.Bytes, other.Bytes)
			}
		}
		for _, row := range second.Groups {
			if back := mustGroup(t, row.Group.String()); back != row.Group {
				t.Fatalf("seed %d: %s reads back as %s", seed, row.Group, back)
			}
		}
	}
}

func TestCrowdFoldsAndLeavesWhatStandsOut(t *testing.T) {
	t.Parallel()
	records := []Record{{Name: "user:whale:tags", Bytes: 5 << 20}}
	for i := range 1000 {
		records = append(records,
			Record{Name: Name("user:" + word(i) + ":tags"), Bytes: 4}, Record{Name: Name(fmt.Sprint("user:admin:", i)), Bytes: 3},
			Record{Name: Name(word(i)), Bytes: 2}, Record{Name: Name(fmt.Sprint("user:", i, ":tags")), Bytes: 1})
	}
	wantRows(t, summarise(NewTree(0), records...).Groups,
		"user:whale:tags=1", "user:<*>:tags=1000", "user:admin:<n>=1000", "<*>=1000", "user:<n>:tags=1000")
}

func TestMemoryStaysWithinTheBudget(t *testing.T) {
	t.Parallel()
	const keys = 60_000
	tree, rng, padding := NewTree(100), rand.New(rand.NewPCG(5, 5)), strings.Repeat("x", 1<<20)
	for i := range keys {
		r := Record{Bytes: int64(i)}
		for range 12 {
			r.Name += Name(word(rng.IntN(4)) + ":")
		}
		if i%1000 == 999 {
			r.Name, r.Bytes = r.Name+Name(padding), r.Bytes+1<<20
		}
		tree.Add(&r)
	}
	summary := summarise(tree)
	if tree.branches > maxBranches+maxSegments || summary.Keys != keys {
		t.Errorf("%d branches count %d keys", tree.branches, summary.Keys)
	}
	kept := 0
	for _, r := range summary.census.biggest {
		kept += len(r.Name)
	}
	for _, row := range summary.Groups {
		for _, r := range row.Members() {
			kept += len(r.Name)
		}
	}
	if kept > memberBytes+biggestBytes || summary.Biggest("")[0].Bytes != keys-1+1<<20 {
		t.Errorf("%d bytes of names are kept, and the biggest key has %d", kept, summary.Biggest("")[0].Bytes)
	}
}
