package main

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func TestEveryShapeLoadsTheKeysThatItCounts(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	conn := s.Client.Conn()
	defer func() { _ = conn.Close() }()
	for _, shape := range shapes {
		data := dataset{shape: shape, size: smallest}
		testserver.Do(t, s, "flushall")
		testserver.Check(t, load(t.Context(), conn.Pipeline(), data.counting))
		testserver.Check(t, load(t.Context(), conn.Pipeline(), data.rewritingVictims()))
		held, victims := s.Client.DBSize(t.Context()).Val(), int64(len(s.Client.Keys(t.Context(), shape.victims+"*").Val()))
		if held != data.firstKeys || victims != data.victimKeys || victims == 0 {
			t.Errorf("%s: %d keys and %d victims, counted as %d and %d", shape.name, held, victims, data.firstKeys, data.victimKeys)
		}
	}
}

func TestRatesComeFromWhatTheServerLost(t *testing.T) {
	// 100 keys a second for three seconds, with a burst of 50 in the middle.
	var tallies []tally
	for n := range int64(401) {
		at := time.UnixMilli(10 * n)
		tallies = append(tallies, tally{at, at, min(max(n-50, 0), 300) + 50*min(n/200, 1)})
	}
	if mean, peak := meanRate(tallies), peakRate(tallies); math.Abs(mean-349/2.99) > 1e-9 || peak != 150 {
		t.Errorf("mean %v, peak %v", mean, peak)
	}
}

func TestMissesAreRankedByTheirGap(t *testing.T) {
	var printed strings.Builder
	out := newTable(&printed)
	took := func(name string, seconds time.Duration, peak int64) *contender {
		return &contender{name: name, outcome: outcome{wall: seconds * time.Second, peak: peak}}
	}
	out.begin("Redis", "mixed", 1000, 1000, 1)
	out.add(faster(took("near", 1, 0), took("peer", 4, 0), 5), faster(took("fine", 1, 0), took("peer", 6, 0), 5))
	out.begin("Redis", "mixed", 10_000, 10_000, 1)
	out.add(timed(took("near", 11, 0)), timed(took("fine", 24, 300_000_000)))
	out.finish()
	_, misses, _ := strings.Cut(printed.String(), "Missed goals")
	rows := strings.Split(strings.TrimSpace(misses), "\n")[4:]
	want := []string{"at most 100 MB", "24.00x as long", "4.00x as fast"}
	if len(rows) != len(want) {
		t.Fatal(misses)
	}
	for i, row := range rows {
		if !strings.Contains(row, want[i]) {
			t.Errorf("row %d lacks %q: %s", i, want[i], row)
		}
	}
}

func TestAWrongCountFailsItsCase(t *testing.T) {
	t.Parallel()
	r := &rig{ctx: t.Context(), server: testserver.Start(t), dir: t.TempDir(), runs: 1, tools: &tools{}, data: dataset{keys: 7}}
	for script, passes := range map[string]bool{
		`echo '{"complete": true, "keys": 7}'`:         true,
		`echo '{"complete": true, "keys": 6}'`:         false,
		`echo '{"complete": false, "keys": 7}'`:        false,
		`echo '{"complete": true, "keys": 7}'; exit 3`: false,
		`true`: false,
	} {
		scan := r.fullScan("scan")
		scan.args = []string{"sh", "-c", script}
		if err := r.race(scan); (err == nil) != passes {
			t.Errorf("%s: got %v", script, err)
		}
	}
}
