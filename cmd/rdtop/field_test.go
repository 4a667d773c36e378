package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rdtop/rdtop/internal/sandbox/testserver"
	"github.com/rdtop/rdtop/internal/sandbox/testterm"
)

// traceHeap makes rdtop print its live heap at each collection. Unlike resident memory, that
// is the same under the race detector.
const traceHeap = "GODEBUG=gctrace=1"

func (r running) endsWithin(megabytes int) (job string) {
	r.t.Helper()
	job = r.ends(exitDone, " MB goal")
	most := 0
	for _, match := range regexp.MustCompile(`->(\d+) MB,`).FindAllStringSubmatch(r.output(), -1) {
		live, _ := strconv.Atoi(match[1])
		most = max(most, live)
	}
	if r.t.Logf("%s held %d MB", r.Args[1], most); most > megabytes {
		r.t.Errorf("that is over %d MB", megabytes)
	}
	return job
}

func TestAGiantHashIsNeverHeldWhole(t *testing.T) {
	const fields = 4000
	o, s, to := newOperator(t, traceHeap), testserver.Start(t), testserver.Start(t)
	value := strings.Repeat("v", 10_000)
	testserver.Check(t, s.Load(t.Context(), fields, func(n int) []any { return []any{"hset", "key:giant", n, value} }))
	id := o.start(deleteAll(s.Addr)...).endsWithin(20)
	o.start("undo", id, "--yes").endsWithin(20)
	o.start("move", s.Addr, "--name", "key:giant", "--to", to.Addr, "--yes").endsWithin(20)
	if wantKeys(t, s, 0); to.Client.HLen(t.Context(), "key:giant").Val() != fields {
		t.Error("the hash did not arrive whole")
	}
}

func TestAJobsNamesAreNeverAllHeld(t *testing.T) {
	const keys = 60_000
	o, s := newOperator(t, traceHeap), testserver.Start(t)
	padding := ":" + strings.Repeat("x", 1000)
	testserver.Check(t, s.Load(t.Context(), keys, func(n int) []any { return []any{"set", fmt.Sprint("key:", n, padding), n} }))
	job := o.start(deleteAll(s.Addr, "--rate", "0", "--no-undo")...)
	job.endsWithin(45)
	job.says("60,000 of 60,000")
	wantKeys(t, s, 0)
}

func (o *operator) startOnTerminal(terminal *testterm.Terminal, args ...string) running {
	command := o.command(args...)
	command.Stdin, command.Stderr = terminal.TTY, terminal.TTY
	return command.start()
}

func TestAConfirmationTypedAheadConfirmsNothing(t *testing.T) {
	o, s, terminal := newOperator(t), testserver.Start(t), testterm.Open(t, 100, 30)
	fill(t, s, 300)
	terminal.Type("delete 300\r")
	terminal.Sees("delete 300")
	job := o.startOnTerminal(terminal, "delete", s.Addr, "--prefix", "key:")
	terminal.Sees("to start:")
	terminal.Type("\r")
	job.ends(exitFailed)
	wantKeys(t, s, 300)
}

func TestAJobStopsWhenItsTerminalGoesWithoutASignal(t *testing.T) {
	o, s, terminal := newOperator(t), testserver.Start(t), testterm.Open(t, 100, 30)
	fill(t, s, 1000)
	job := o.startOnTerminal(terminal, "delete", s.Addr, "--prefix", "key:", "--rate", "10")
	terminal.Sees("to start:")
	terminal.Type("delete 1000\r")
	id := terminal.Sees(`Job (\S+) has started`)[1]
	terminal.HangUp()
	job.ends(exitPartial)
	o.start("delete", s.Addr, "--prefix", "other:").ends(exitDone, "rdtop resume "+id)
	o.start("resume", id, "--yes", "--rate", "0").ends(exitDone)
	wantKeys(t, s, 0)
}

func TestOnlyAReplicaScanNeedsReadonly(t *testing.T) {
	o, c := newOperator(t), testserver.StartCluster(t, 1, true, `rename-command READONLY ""`)
	testserver.Check(t, c.Primaries[0].Load(t.Context(), 100, setKey))
	o.start("scan", c.Primaries[0].Addr, "--json").ends(exitDone, `"keys": 100,`)
	testserver.Await(t, "the reason", func() bool {
		scan := o.start("scan", c.Primaries[0].Addr, "--scan-replica")
		scan.ends(exitFailed)
		return strings.Contains(scan.output(), "does not permit READONLY")
	})
}

func TestKeysThatComeGoAndChangeTypeDoNotStopAScan(t *testing.T) {
	o, s := newOperator(t), testserver.Start(t)
	fill(t, s, 2000)
	const churn = `for i = 1, 200 do
		local key = 'churn:' .. i
		redis.call('del', key)
		local turn = (i + ARGV[1]) % 3
		if turn == 0 then redis.call('set', key, 'v', 'px', 1) elseif turn == 1 then redis.call('rpush', key, 'v') end
	end return 0`
	scan := o.start("scan", s.Addr, "--csv", "--touch", "--rate", "2000")
	for turn := 0; strings.Count(scan.output(), ",key:") < 2000 && !strings.Contains(scan.output(), "rdtop:"); turn++ {
		testserver.Do(t, s, "eval", churn, 0, turn)
	}
	if scan.ends(exitDone); strings.Count(scan.output(), ",key:") != 2000 {
		t.Errorf("%d rows for 2000 steady keys", strings.Count(scan.output(), ",key:"))
	}
}
