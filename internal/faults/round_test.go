//go:build linux

package faults

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// task is the job that a round runs.
type task struct {
	action        string
	copy, replace bool
}

func (t task) removes() bool { return t.action != "expire" && !t.copy }

// The numbers of tasks and faults, and clusterEvery, share no factor, so consecutive seeds go
// through every combination.
var tasks = []task{
	{action: "move", copy: true, replace: true},
	{action: "delete"},
	{action: "move"},
	{action: "expire"},
	{action: "move", replace: true},
	{action: "move", copy: true},
}

const (
	clusterEvery = 11
	savedPrefix  = "saved:"
	workingNames = "*:rdtop-working:*"
)

// round is one job, its resumes and its undo, on servers of its own.
type round struct {
	t      *testing.T
	seen   *tally
	random *rand.Rand
	home   string
	// sides holds the source, and then a move's destination.
	sides      []*side
	model      *model
	writer     *writer
	firstFault *fault
	diary      []string
}

func newRound(t *testing.T, seed int, seen *tally) *round {
	task := tasks[seed%len(tasks)]
	r := &round{
		t: t, seen: seen, random: rand.New(rand.NewPCG(uint64(seed), 0)), home: t.TempDir(),
		model: &model{t: t, task: task}, firstFault: faults[seed%len(faults)],
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("to play it again: RDTOP_FAULT_SEED=%d RDTOP_FAULT_ROUNDS=1\n%s", seed, strings.Join(r.diary, "\n"))
		}
	})
	count := 1
	if task.action == "move" {
		count = 2
	}
	clustered := r.random.IntN(count)
	for i := range count {
		server, allowed := oneOf(r.random, testserver.Binaries(t)...), oneOf(r.random, rights...)
		r.sides = append(r.sides, startSide(t, server, allowed, seed%clusterEvery == 2 && i == clustered))
		r.note("%s with %s, on %d nodes", server, allowed, len(r.sides[i].nodes))
	}
	r.writer = &writer{model: r.model, random: rand.New(rand.NewPCG(uint64(seed), 1))}
	r.writer.populate(r.sides)
	return r
}

func (r *round) note(format string, args ...any) {
	r.diary = append(r.diary, time.Now().Format(clock)+" "+fmt.Sprintf(format, args...))
}

func (r *round) command() []string {
	task := r.model.task
	args := []string{task.action, r.sides[0].url(), "--prefix", selectedPrefix}
	switch task.action {
	case "expire":
		return append(args, "--ttl", givenTTL.String())
	case "move":
		return append(args, "--to", r.sides[1].url(), fmt.Sprint("--copy=", task.copy), fmt.Sprint("--replace=", task.replace))
	}
	return args
}

func (r *round) play() {
	r.seen.add(roundsPlayed, 1)
	stopWriter := r.writer.start()
	defer stopWriter()

	job := r.run(r.firstFault, r.command()...)
	// Some jobs are undone just as the fault left them.
	if !job.Reversible || r.random.IntN(3) > 0 {
		job = r.finish(job)
		r.checkFinished(job)
	}
	if !job.Reversible {
		return
	}
	r.model.lookAtAll()
	r.model.beginUndo()
	undo := r.finish(r.run(oneOf(r.random, faults...), "undo", job.Job))
	stopWriter()
	r.checkUndone(undo)
	r.run(nil, "undo", job.Job, "--add-prefix", savedPrefix)
	r.checkNothingLost()
}

// finish resumes a job, under a fault if it needs it, and then in peace.
func (r *round) finish(job result) result {
	for _, f := range []*fault{oneOf(r.random, faults[0], oneOf(r.random, faults...)), nil} {
		if job.unfinished() {
			job = r.run(f, "resume", job.Job)
		}
	}
	if job.Remaining > 0 {
		r.t.Fatalf("a resume that met no fault left keys: %+v", job)
	}
	return job
}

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
	if f != nil {
		r.count(f, args[0], job, sizeWhenStruck > 0 && (job.Remaining > 0 || r.journalSize(p.job) > sizeWhenStruck))
	}
	return job
}

// awaitMoment waits for a random time, or for a large key to be under a working name, and
// reports whether the process still runs.
func (r *round) awaitMoment(p *process) bool {
	if r.random.IntN(3) == 0 && r.model.task.action != "expire" {
		for len(r.workingKeys()) == 0 {
			if !p.runsFor(time.Millisecond) {
				return false
			}
		}
		return p.runsFor(time.Duration(r.random.Int64N(int64(10 * time.Millisecond))))
	}
	return p.runsFor(time.Duration(r.random.Int64N(int64(100 * time.Millisecond))))
}

func (r *round) workingKeys() (names []string) {
	for _, s := range r.sides {
		names = slices.Concat(names, s.keys(r.t, workingNames))
	}
	return names
}

func (r *round) count(f *fault, command string, job result, landed bool) {
	if !landed {
		r.seen.add("faults that came too late", 1)
		return
	}
	r.seen.add(faultsLanded, 1)
	r.seen.add(faultsLanded+": "+f.name, 1)
	r.seen.add(faultsLanded+" in "+command, 1)
	r.seen.add(faultsLanded+" and left a working key", min(1, len(r.workingKeys())))
	log, err := journal.Read(r.journalPath(job.Job), int64(job.Planned))
	testserver.Check(r.t, err)
	defer log.Close()
	r.seen.add(faultsLanded+" and left keys in doubt", min(1, len(log.Open())))
}
