//go:build linux

package faults

import (
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// fault is one way to hurt a running job. strike returns with the servers and links whole again.
type fault struct {
	name   string
	strike func(*round, *process)
	// spoilsFiles is set if the job may be unable to record how it ended.
	spoilsFiles bool
}

var faults = []*fault{
	{name: "kill -9", strike: kill},
	{name: "lost replies", strike: loseReplies},
	{name: "server crash", strike: crashServer},
	{name: "full server", strike: fillServer},
	{name: "stop signal", strike: interrupt},
	{name: "full disk", strike: fillDisk, spoilsFiles: true},
	{name: "cut connection", strike: cutConnection},
}

// outage is how long a link stays bad. It is long enough to meet a command.
const outage = 60 * time.Millisecond

func kill(_ *round, p *process) { p.signal(syscall.SIGKILL) }

func interrupt(r *round, p *process) {
	p.signal(oneOf(r.random, syscall.SIGINT, syscall.SIGHUP, syscall.SIGTERM))
}

// fillDisk makes the journal tear a little further on, or every write to any file fail.
func fillDisk(r *round, p *process) {
	size := uint64(oneOf(r.random, 0, r.journalSize(p.job)+r.random.Int64N(100)))
	// This fails only for a process that has just ended.
	_ = unix.Prlimit(p.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: size}, nil)
}

func loseReplies(r *round, p *process) {
	r.spoilLink(p, func(s *side) error { return s.proxy.LoseReplies() })
}

func cutConnection(r *round, p *process) {
	r.spoilLink(p, func(s *side) error { return s.proxy.CutAfter(r.random.Int64N(2000)) })
}

// spoilLink sometimes ends by killing rdtop, before it can find out what its last commands did.
func (r *round) spoilLink(p *process, spoil func(*side) error) {
	s := oneOf(r.random, r.sides...)
	if s.proxy == nil {
		r.model.mu.Lock()
		defer r.model.mu.Unlock()
		s.onEachNode(r.t, "client", "kill", "type", "normal")
		return
	}
	testserver.Check(r.t, spoil(s))
	if p.runsFor(outage) && r.random.IntN(2) == 0 {
		kill(r, p)
	}
	s.proxy.Heal()
	testserver.Check(r.t, s.proxy.Delay(latency))
}

// crashServer keeps the writer out, so that each of its writes has an answer.
func crashServer(r *round, _ *process) {
	s := oneOf(r.random, r.sides...)
	r.model.mu.Lock()
	defer r.model.mu.Unlock()
	testserver.Check(r.t, oneOf(r.random, s.nodes...).Restart(r.t.Context()))
	s.awaitService(r.t)
}

// fillServer leaves little or no room on the side that values go to. The writer would be refused.
func fillServer(r *round, p *process) {
	s := r.sides[len(r.sides)-1]
	if r.model.undoing {
		s = r.sides[0]
	}
	r.model.mu.Lock()
	defer r.model.mu.Unlock()
	for _, node := range s.nodes {
		used, err := strconv.Atoi(node.Info(r.t.Context())["used_memory"])
		testserver.Check(r.t, err)
		testserver.Do(r.t, node, "config", "set", "maxmemory", used+oneOf(r.random, -500_000, 0, 400_000))
	}
	p.runsFor(5 * outage)
	s.onEachNode(r.t, "config", "set", "maxmemory", 0)
}
