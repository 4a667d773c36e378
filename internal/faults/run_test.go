//go:build linux

package faults

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// run carries out one command, under a fault unless that is nil, and returns its job as recorded.
func (r *round) run(f *fault, args ...string) result {
	rate := "0"
	if f != nil {
		rate = oneOf(r.random, "0", "1500", "1500", "4000")
	}
	r.note("rdtop %s --rate %s", strings.Join(args, " "), rate)
	p := r.launch(append(args, "--yes", "--rate", rate)...)
	if p.job == "" {
		r.t.Fatalf("no job was started: exit %d\n%s", p.wait(), &p.stderr)
	}
	var sizeWhenStruck int64
	if f != nil && r.awaitMoment(p) {
		r.note("%s", f.name)
		sizeWhenStruck = r.journalSize(p.job)
		f.strike(r, p)
	}
	code := p.wait()
	job := r.recorded(p.job)
	r.note("exit %d: %+v\n%s", code, job, &p.stderr)
	r.checkExit(p, job, f)
	switch {
	case f == nil:
	case sizeWhenStruck > 0 && (job.Remaining > 0 || r.journalSize(p.job) > sizeWhenStruck):
		doubtful := r.inDoubt(job)
		r.seen.add(faultsLanded, 1)
		r.seen.add(faultsLanded+": "+f.name, 1)
		r.seen.add(faultsLanded+" in "+args[0], 1)
		r.seen.add(faultsLanded+" and left a working key", min(1, len(r.workingKeys())))
		r.seen.add(faultsLanded+" and left keys in doubt", min(1, len(doubtful)))
		r.meddle(doubtful)
	default:
		r.seen.add("faults that came too late", 1)
	}
	return job
}

// awaitMoment waits for a random time, or until rdtop has just written, or until a key is under
// a working name. It reports whether the process still runs.
func (r *round) awaitMoment(p *process) bool {
	reached, linger := func() bool { return true }, 100*time.Millisecond
	switch roll := r.random.IntN(3); {
	case roll == 0:
		before := r.jobWrites()
		reached, linger = func() bool { return r.jobWrites() != before }, 2*time.Millisecond
	case roll == 1 && r.model.task.action != "expire":
		reached, linger = func() bool { return len(r.workingKeys()) > 0 }, 10*time.Millisecond
	}
	delay := time.Duration(r.random.Int64N(int64(linger)))
	for !reached() {
		if !p.runsFor(time.Millisecond) {
			return false
		}
	}
	return p.runsFor(delay)
}

// jobWrites returns the source's statistics of commands that only rdtop sends.
func (r *round) jobWrites() (statistics string) {
	for _, node := range r.sides[0].nodes {
		info := server.ParseInfo(node.Client.Info(r.t.Context(), "commandstats").Val())
		statistics += info["cmdstat_unlink"] + info["cmdstat_pexpireat"] + info["cmdstat_restore"]
	}
	return statistics
}

func (r *round) workingKeys() (names []string) {
	for _, s := range r.sides {
		names = slices.Concat(names, s.keys(r.t, workingNames))
	}
	return names
}

// inDoubt returns the names whose batch was interrupted. It serves to aim writes, never to judge.
func (r *round) inDoubt(job result) map[string]bool {
	log, err := journal.Read(r.jobFile(job.Job, "journal"), int64(job.Planned))
	testserver.Check(r.t, err)
	defer log.Close()
	open, names := log.Open(), map[string]bool{}
	for entry, err := range journal.Entries(r.jobFile(job.Job, "plan")) {
		testserver.Check(r.t, err)
		if _, isOpen := open[entry.Index]; isOpen {
			names[string(entry.Name)] = true
		}
	}
	return names
}

// meddle writes some of the names before rdtop can come back to them.
func (r *round) meddle(names map[string]bool) {
	meddler := writer{model: r.model, random: rand.New(rand.NewPCG(r.random.Uint64(), 0))}
	for _, s := range r.model.slots() {
		if names[s.name] && meddler.random.IntN(3) == 0 {
			meddler.write(s)
		}
	}
}
