//go:build linux

package faults

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// binary is the rdtop under test.
var binary string

func TestMain(m *testing.M) { os.Exit(buildAndRun(m)) }

func buildAndRun(m *testing.M) int {
	dir, err := os.MkdirTemp("", "rdtop-faults-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer func() { _ = os.RemoveAll(dir) }()
	binary = filepath.Join(dir, "rdtop")
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, "../../cmd/rdtop").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "building rdtop: %v\n%s", err, output)
		return 1
	}
	return m.Run()
}

func TestJobsLoseNothing(t *testing.T) {
	dependOnSources(t)
	first, rounds := setting(t, "RDTOP_FAULT_SEED", 1), setting(t, "RDTOP_FAULT_ROUNDS", len(faults))
	seen := &tally{counts: map[string]int{}}
	t.Run("seed", func(t *testing.T) {
		for seed := first; seed < first+rounds; seed++ {
			t.Run(strconv.Itoa(seed), func(t *testing.T) {
				t.Parallel()
				newRound(t, seed, seen).play()
			})
		}
	})
	for _, event := range slices.Sorted(maps.Keys(seen.counts)) {
		t.Logf("%7d  %s", seen.counts[event], event)
	}
	if seen.counts[roundsPlayed] >= len(faults) && (seen.counts[faultsLanded] == 0 || seen.counts[keysHandled] <= seen.counts[keysLeft]) {
		t.Error("no fault landed mid-job, or the jobs left most keys alone, so nothing was proved")
	}
}

// dependOnSources keeps go test from reusing a result once rdtop has changed. Its cache knows
// nothing of the binary, but does follow the folders that a test reads.
func dependOnSources(t *testing.T) {
	t.Helper()
	for _, folder := range []string{"actions", "cmd", "collectors", "internal"} {
		testserver.Check(t, filepath.Walk(filepath.Join("..", "..", folder), func(_ string, _ os.FileInfo, err error) error { return err }))
	}
}

func setting(t *testing.T, variable string, otherwise int) int {
	t.Helper()
	number, err := strconv.ParseUint(cmp.Or(os.Getenv(variable), strconv.Itoa(otherwise)), 10, 31)
	testserver.Check(t, err)
	return int(number)
}

const (
	roundsPlayed = "rounds"
	faultsLanded = "faults that landed mid-job"
	keysHandled  = "keys that finished jobs handled"
	keysLeft     = "keys that finished jobs left although nobody wrote them"
)

// tally counts what happened over all rounds, to show how hard the test really was.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(event string, count int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[event] += count
}
