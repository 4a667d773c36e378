//go:build linux

package faults

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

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
