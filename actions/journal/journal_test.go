package journal_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
)

const planned = 6

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// written returns a journal in which each key was saved and then done, and where each saved frame ends.
func written(tb testing.TB) (data []byte, ends []int) {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "journal")
	check(tb, journal.Create(path))
	log, err := journal.Append(path, planned)
	check(tb, err)
	defer log.Close()
	for index := range journal.Index(planned) {
		// A value may itself be a journal.
		sofar, _ := os.ReadFile(path)
		saved := journal.Saved{Heading: journal.Heading{Index: index, Key: keyspace.Key{Name: nameOf(index)}}, Data: string(sofar[:min(len(sofar), 80)])}
		place := log.Save(&saved)
		ends = append(ends, int(place.At)+int(place.Size))
		log.Decide(journal.Verdict{Outcome: journal.Done}, 1, []journal.Index{index})
		check(tb, log.Sync())
	}
	data, err = os.ReadFile(path)
	check(tb, err)
	return data, ends
}

func nameOf(index journal.Index) keyspace.Name { return keyspace.Name(fmt.Sprint("key", index)) }

func store(tb testing.TB, dir string, data []byte) string {
	tb.Helper()
	path := filepath.Join(dir, "file")
	check(tb, os.WriteFile(path, data, 0o600))
	return path
}

// restorable counts the values that can be loaded, and checks that each is its key's own.
func restorable(tb testing.TB, log *journal.Journal) (count int) {
	tb.Helper()
	check(tb, log.Undoable(func(former journal.Former) error {
		if saved, err := log.Load(former.Origin.Saved); err == nil && saved.Name == nameOf(former.Heading.Index) {
			count++
		}
		return nil
	}))
	return count
}

func TestATornTailLosesOnlyWhatWasNotWritten(t *testing.T) {
	t.Parallel()
	data, ends := written(t)
	dir := t.TempDir()
	for cut := 8; cut <= len(data); cut++ {
		log, err := journal.Append(store(t, dir, slices.Concat(data[:cut], make([]byte, cut%2*20))), planned)
		check(t, err)
		whole, _ := slices.BinarySearch(ends, cut+1)
		// Zeros after the cut can complete a frame that ended in zeros.
		if got := restorable(t, log); got < whole || got > whole+cut%2 {
			t.Fatalf("cut at %d: %d values, want %d", cut, got, whole)
		}
		log.Decide(journal.Verdict{Outcome: journal.Skipped}, 0, []journal.Index{planned - 1})
		_, err = log.Flush()
		check(t, err)
		log.Close()
		log, err = journal.Read(filepath.Join(dir, "file"), planned)
		if check(t, err); log.Verdict(planned-1).Outcome != journal.Skipped {
			t.Fatalf("cut at %d: what was appended is lost", cut)
		}
		log.Close()
	}
}

func TestDamageCostsAtMostOneValue(t *testing.T) {
	t.Parallel()
	data, _ := written(t)
	dir := t.TempDir()
	for at := 8; at < len(data); at++ {
		damaged := slices.Clone(data)
		damaged[at] ^= 0x41
		log, err := journal.Append(store(t, dir, damaged), planned)
		if check(t, err); restorable(t, log) < planned-1 {
			t.Fatalf("damage at %d left %d values", at, restorable(t, log))
		}
		log.Close()
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	t.Parallel()
	data, _ := written(t)
	data[6]++
	if _, err := journal.Append(store(t, t.TempDir(), data), planned); err == nil || !strings.Contains(err.Error(), "upgrade rdtop") {
		t.Fatalf("got %v", err)
	}
}

func TestAPlanListsEachKeyOnceAndMustBeWhole(t *testing.T) {
	t.Parallel()
	const distinct = 60_000
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	sorter, err := journal.NewSorter(dir)
	check(t, err)
	defer sorter.Close()
	for n := range 2 * distinct {
		key := keyspace.Key{DB: n % 2, Name: keyspace.Name(fmt.Sprintf("%060d", n%distinct/2))}
		check(t, sorter.Add(journal.Entry{Key: key, Bytes: random.Int64N(1000)}))
	}
	path := filepath.Join(dir, "plan")
	writer, err := journal.CreatePlan(path)
	check(t, err)
	check(t, sorter.Each(writer.Add))
	check(t, writer.Close())

	seen := map[keyspace.Key]bool{}
	for entry, err := range journal.Entries(path) {
		if check(t, err); seen[entry.Key] || int(entry.Index) != len(seen) || len(seen) < 20 && entry.Bytes > 31 {
			t.Fatalf("entry %d is %+v: repeated, misnumbered or too large to come first", len(seen), entry)
		}
		seen[entry.Key] = true
	}
	if len(seen) != distinct {
		t.Fatalf("%d keys, want %d", len(seen), distinct)
	}

	data, _ := os.ReadFile(path)
	data[len(data)/2]++
	for _, err = range journal.Entries(store(t, dir, data)) { //nolint:revive // only the last error matters
	}
	if !errors.Is(err, journal.ErrDamaged) {
		t.Fatalf("a damaged plan gave %v", err)
	}
}

func FuzzJournal(f *testing.F) {
	data, _ := written(f)
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		log, err := journal.Read(store(t, t.TempDir(), data), planned)
		if err != nil {
			return
		}
		defer log.Close()
		restorable(t, log)
		if c, _ := log.Counts(); c.Done+c.Gone+c.Skipped+c.Failed+c.Remaining != planned {
			t.Fatalf("counts %+v", c)
		}
	})
}
