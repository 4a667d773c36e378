package main

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"github.com/rdtop/rdtop/internal/units"
)

const sampleName = "scan --sample 20000"

// scanResult is what the checks need of `scan --json` and `diff --json`.
type scanResult struct {
	Complete    bool
	Keys, Bytes int64
	Groups      []struct {
		DB          int
		Group       string
		Keys, Bytes int64
		KeysDelta   int64 `json:"keys_delta"`
	}
}

func decode[T any](result outcome) (parsed T, err error) {
	err = json.Unmarshal([]byte(result.text()), &parsed)
	return parsed, err
}

func (r *rig) fullScan(name string, args ...string) *contender {
	return r.rdtop(name, func(result outcome) error {
		_, err := r.wholeScan(result)
		return err
	}, append([]string{"scan", "--json"}, args...)...)
}

func (r *rig) wholeScan(result outcome) (scanResult, error) {
	scan, err := decode[scanResult](result)
	if err == nil && !scan.Complete {
		err = errors.New("the scan is not complete")
	}
	return scan, errors.Join(err, expect("keys scanned", scan.Keys, r.data.keys))
}

// scanNow is a full scan outside any timing.
func (r *rig) scanNow() (scanResult, outcome, error) {
	result, err := r.execute(r.ctx, r.fullScan("", r.server.Addr).args...)
	if err != nil {
		return scanResult{}, result, err
	}
	scan, err := r.wholeScan(result)
	return scan, result, err
}

// cliScan runs redis-cli on each database in turn, since it scans only one.
func (r *rig) cliScan(flags string) *contender {
	script := `cli=$1 url=$2; shift 2; for db; do "$cli" -u "$url/$db" ` + flags + `; done`
	return r.peer("redis-cli "+flags, script, adds(`(?m)^(?:Sampled|Keys sampled:) (\d+)`, r.data.keys), namesOf(r.data.databases, strconv.Itoa)...)
}

func (r *rig) startup() error {
	return r.timeEach(r.rdtop("--version", func(result outcome) error { return contains(result.text(), "rdtop") }, "--version"))
}

func (r *rig) scan() error {
	ours, memkeys, keystats := r.fullScan("scan", r.server.Addr), r.cliScan("--memkeys"), r.cliScan("--keystats --count 1000")
	if err := r.race(ours, memkeys, keystats); err != nil {
		return err
	}
	r.out.add(faster(ours, memkeys, 5), faster(ours, keystats, 2), againstTheServer(ours))
	return nil
}

func againstTheServer(scan *contender) row {
	return noSlower(scan, "the server's CPU time for it", scan.serverCPU, 1.2)
}

func (r *rig) sample() error {
	whole, _, err := r.scanNow()
	if err != nil {
		return err
	}
	var worst float64
	ours := r.rdtop(sampleName, func(result outcome) error {
		sample, err := decode[scanResult](result)
		if err == nil && math.Abs(float64(sample.Keys)/float64(whole.Keys)-1) > 0.1 {
			err = expect("keys estimated", sample.Keys, whole.Keys)
		}
		worst = max(worst, shareError(sample, whole))
		return err
	}, "scan", "--json", "--sample", "20000", r.server.Addr)
	memkeys := r.cliScan("--memkeys --count 1000")
	if err := r.race(ours, memkeys); err != nil {
		return err
	}
	r.out.add(faster(ours, memkeys, 15),
		row{name: "sample: worst error in a group's share of bytes", ours: fmt.Sprintf("%.1f points", worst), goal: atMost("3 points", worst, 3)})
	return nil
}

// shareError is the most by which a group's share of bytes differs, in percentage points.
func shareError(sample, whole scanResult) (worst float64) {
	shares := map[string]float64{}
	for sign, scan := range map[float64]scanResult{100: sample, -100: whole} {
		for _, group := range scan.Groups {
			shares[fmt.Sprint(group.DB, " ", group.Group)] += sign * float64(group.Bytes) / float64(scan.Bytes)
		}
	}
	for _, difference := range shares {
		worst = max(worst, math.Abs(difference))
	}
	return worst
}

func (r *rig) csvScan(name, target string) *contender {
	return r.rdtop(name, func(result outcome) error { return hasRows(result, r.data.keys) }, "scan", "--csv", target)
}

func hasRows(result outcome, want int64) error {
	file, err := os.Open(result.output)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	reader := csv.NewReader(file)
	for lines := int64(0); ; lines++ {
		if _, err := reader.Read(); errors.Is(err, io.EOF) {
			return expect("CSV rows", lines-1, want)
		} else if err != nil {
			return err
		}
	}
}

func (r *rig) csv() error { return r.timeEach(r.csvScan("scan --csv", r.server.Addr)) }

func (r *rig) doctor() error {
	check := func(result outcome) error { return contains(result.text(), `"findings"`) }
	window := scaled(r, "200ms", "1s")
	return r.timeEach(
		r.rdtop("doctor --window "+window, check, "doctor", "--json", "--window", window, r.server.Addr),
		r.rdtop("doctor --full --window "+window, check, "doctor", "--json", "--full", "--window", window, r.server.Addr))
}

func (r *rig) report() error {
	page, window := filepath.Join(r.dir, "report.html"), scaled(r, "200ms", "1s")
	return r.timeEach(r.rdtop("report --window "+window, func(outcome) error {
		return errors.Join(contains(outcome{output: page}.text(), units.Count(r.data.keys)+" keys"), os.Remove(page))
	}, "report", "-o", page, "--window", window, r.server.Addr))
}

func (r *rig) diff() error {
	_, result, err := r.scanNow()
	saved := filepath.Join(r.dir, "saved.json")
	if err := errors.Join(err, os.Rename(result.output, saved)); err != nil {
		return err
	}
	defer r.addKey()()
	return r.timeEach(r.rdtop("diff of a saved scan and the server", differsBy(1), "diff", "--json", saved, r.server.Addr))
}

// addKey gives a diff something to find.
func (r *rig) addKey() (remove func()) {
	r.server.Client.Set(r.ctx, "added", "since", 0)
	return func() { r.server.Client.Del(r.ctx, "added") }
}

func differsBy(keys int64) func(outcome) error {
	return func(result outcome) error {
		diff, err := decode[scanResult](result)
		var changed int64
		for _, group := range diff.Groups {
			changed += max(group.KeysDelta, -group.KeysDelta)
		}
		return errors.Join(err, expect("keys that differ", changed, keys))
	}
}
