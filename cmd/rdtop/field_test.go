package main

import (
	"strings"
	"testing"

	"github.com/rdtop/rdtop/internal/sandbox/testserver"
	"github.com/rdtop/rdtop/internal/sandbox/testterm"
)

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
