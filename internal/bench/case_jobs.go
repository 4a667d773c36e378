package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/sandbox"
)

// jobResult is what the checks need of a job's JSON.
type jobResult struct {
	Job           string
	Planned, Done int64
}

// spoil is the step before any run that changes the victims.
func (r *rig) spoil(*contender) error {
	err := r.restore()
	r.spoilt = true
	return err
}

func (r *rig) victimsGone(outcome) error {
	return expect("keys left", r.held(), r.data.firstKeys-r.data.victimKeys)
}

// victimsMovedTo also empties the destination, for the next run.
func (r *rig) victimsMovedTo(to *sandbox.Server) func(outcome) error {
	return func(result outcome) error {
		return errors.Join(r.victimsGone(result), expect("keys moved", to.Client.DBSize(r.ctx).Val(), r.data.victimKeys), to.Client.FlushAll(r.ctx).Err())
	}
}

// allDone checks both what a job says and what it did.
func (r *rig) allDone(effect func(outcome) error) func(outcome) error {
	return func(result outcome) error {
		job, err := decode[jobResult](result)
		return errors.Join(err, expect("keys done", job.Done, r.data.victimKeys), effect(result))
	}
}

// job acts on the victims. Its name is its command and flags.
func (r *rig) job(name string, effect func(outcome) error, more ...string) *contender {
	args := append(strings.Fields(name), r.server.Addr, "--prefix", r.data.victims, "--yes", "--json")
	c := r.rdtop(name, r.allDone(effect), append(args, more...)...)
	c.before = r.spoil
	return c
}

// xargs is the usual way without rdtop: the victims' names, 500 at a time, after a command's
// words, in which $4 and on are more.
func (r *rig) xargs(scanFlags, command string, effect func(outcome) error, more ...string) *contender {
	script := `"$1" -u "$2" ` + scanFlags + ` --pattern "$3*" | xargs -n 500 "$1" -u "$2" ` + command
	c := r.peer("redis-cli "+scanFlags+", xargs "+strings.Fields(command)[0], script, effect, append([]string{r.data.victims}, more...)...)
	c.before = r.spoil
	if r.data.binary {
		c.absent = "cannot carry these names"
	}
	return c
}

func (r *rig) delete() error {
	saving, plain := r.job("delete --rate 0", r.victimsGone), r.job("delete --rate 0 --no-undo", r.victimsGone)
	usual, tuned := r.xargs("--scan", "unlink", r.victimsGone), r.xargs("--scan --count 1000", "unlink", r.victimsGone)
	if err := r.race(saving, usual, plain, tuned); err != nil {
		return err
	}
	r.out.add(faster(saving, usual, 2), faster(plain, usual, 2), faster(plain, tuned, 1))
	return nil
}

func (r *rig) move() error {
	to, err := sandbox.Start(r.ctx, sandbox.Options{Binary: r.binary})
	if err != nil {
		return err
	}
	defer to.Close()
	arrived := r.victimsMovedTo(to)
	host, port, _ := strings.Cut(to.Addr, ":")
	ours := r.job("move --rate 0", arrived, "--to", to.Addr)
	migrate := r.xargs("--scan --count 1000", `migrate "$4" "$5" "" 0 600000 keys`, arrived, host, port)
	if err := r.race(ours, migrate); err != nil {
		return err
	}
	r.out.add(faster(ours, migrate, 2))
	return nil
}

func (r *rig) expire() error {
	want := r.lasting() - r.data.victimKeys
	return r.timeEach(r.job("expire --rate 0 --ttl 1d", func(outcome) error { return expect("keys without a TTL", r.lasting(), want) }))
}

// followUp is a command that takes the id of a job which first runs outside the timing.
func (r *rig) followUp(command string, first func() (outcome, error), effect func(outcome) error) *contender {
	c := r.rdtop(command+" --rate 0", r.allDone(effect), command, "--rate", "0", "--yes", "--json", "ID")
	c.before = func(c *contender) error {
		result, err := first()
		if err != nil {
			return err
		}
		job, err := decode[jobResult](result)
		c.args[len(c.args)-1] = job.Job
		return err
	}
	return c
}

func (r *rig) undo() error {
	return r.timeEach(r.followUp("undo",
		func() (outcome, error) { return r.runOnce(r.job("delete --rate 0", r.victimsGone)) },
		func(outcome) error { return expect("keys after undo", r.held(), r.data.firstKeys) }))
}

// resume finishes a slow delete that was interrupted as soon as it began.
func (r *rig) resume() error {
	return r.timeEach(r.followUp("resume", func() (outcome, error) {
		slow := r.job("delete --rate "+strconv.FormatInt(max(r.data.victimKeys/100, 1), 10), nil)
		if err := r.spoil(slow); err != nil {
			return outcome{}, err
		}
		ctx, interrupt := context.WithCancel(r.ctx)
		defer interrupt()
		go func() {
			_ = r.await("the first delete", time.Millisecond, func() bool { return ctx.Err() != nil || r.held() < r.data.firstKeys })
			interrupt()
		}()
		result, err := r.execute(ctx, slow.args...)
		if ctx.Err() == nil {
			return result, errors.Join(errors.New("the job ended before it was interrupted"), err)
		}
		return result, nil
	}, r.victimsGone))
}

func (r *rig) plan() error {
	scan, _, err := r.scanNow()
	names := filepath.Join(r.dir, "names")
	if err := errors.Join(err, r.listVictims(names)); err != nil {
		return err
	}
	plan := func(want int64, flags ...string) *contender {
		return r.rdtop("plan with "+flags[0], func(result outcome) error {
			job, err := decode[jobResult](result)
			return errors.Join(err, expect("keys planned", job.Planned, want), expect("keys after a plan", r.held(), r.data.firstKeys))
		}, append([]string{"delete", "--json", r.server.Addr}, flags...)...)
	}
	plans := []*contender{
		plan(r.data.victimKeys, "--prefix", r.data.victims),
		plan(r.data.victimKeys, "--pattern", fmt.Sprintf("[%s]%s*", r.data.victims[:1], r.data.victims[1:])),
		plan(r.data.victimKeys, "--names-from", names),
		plan(r.lasting(), "--no-ttl", "--pattern", "*"),
		plan(r.data.firstStrings, "--type", "string", "--pattern", "*"),
		plan(r.data.victimKeys, "--min-size", "1", "--prefix", r.data.victims),
		plan(0, "--idle", "30d"),
	}
	for _, group := range scan.Groups {
		// A row with <*> leaves out the rows beside it, so its count is not the selector's.
		if group.DB == 0 && !strings.Contains(group.Group, "*") && strings.HasPrefix(group.Group, strings.SplitAfter(r.data.label, ":")[0]) {
			plans = append(plans, plan(group.Keys, "--group", group.Group))
			break
		}
	}
	return r.timeEach(plans...)
}

func (r *rig) listVictims(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	lines := bufio.NewWriter(file)
	for c := range r.data.rewritingVictims() {
		if c.fresh {
			// A space at the end of a line would be taken for an accident.
			fmt.Fprintln(lines, strings.ReplaceAll(keyspace.Spell(c.key), " ", `\x20`))
		}
	}
	return errors.Join(lines.Flush(), file.Close())
}
