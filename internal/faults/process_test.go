//go:build linux

package faults

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

const (
	exitDone, exitPartial, exitBySignal = 0, 3, -1
	// hangAfter is when a process is made to print its goroutines and die.
	hangAfter = 2 * time.Minute
	clock     = "04:05.000"
)

// result is what rdtop's JSON says of a job.
type result struct {
	Job, Action, State                              string
	Reversible                                      bool
	Planned, Done, Gone, Skipped, Failed, Remaining int
	Keys                                            []struct{ Key, Outcome, Reason string }
}

// unfinished allows for an undo, which still sweeps after its last key.
func (r result) unfinished() bool {
	return r.Remaining+r.Failed > 0 || r.Action == "undo" && r.State == "stopped"
}

// process is one run of rdtop.
type process struct {
	*exec.Cmd
	// job is empty if rdtop ended without starting one.
	job            string
	stdout, stderr bytes.Buffer
	ended          chan struct{}
	// signalled is set once the test has sent a signal, after which there may be no result.
	signalled bool
}

// launch runs rdtop, and returns once it has started a job or ended.
func (r *round) launch(args ...string) *process {
	ctx, cancel := context.WithTimeout(r.t.Context(), hangAfter)
	p := &process{Cmd: exec.CommandContext(ctx, binary, append(args, "--json")...), ended: make(chan struct{})}
	p.Env = []string{"HOME=" + r.home, "REDISCLI_AUTH=" + password, "RDTOP_TO_AUTH=" + password}
	p.Stdout, p.Cancel = &p.stdout, func() error { return p.Process.Signal(syscall.SIGQUIT) }
	stderr, err := p.StderrPipe()
	testserver.Check(r.t, err)
	testserver.Check(r.t, p.Start())
	started := make(chan string, 1)
	go func() {
		defer cancel()
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			fmt.Fprintln(&p.stderr, lines.Text())
			if rest, found := strings.CutSuffix(lines.Text(), " has started."); found {
				started <- strings.TrimPrefix(rest, "Job ")
			}
		}
		_ = p.Wait()
		close(started)
		close(p.ended)
	}()
	p.job = <-started
	return p
}

func (p *process) wait() (exitCode int) {
	<-p.ended
	return p.ProcessState.ExitCode()
}

// runsFor waits for the duration, and reports whether the process outlived it.
func (p *process) runsFor(duration time.Duration) bool {
	select {
	case <-p.ended:
		return false
	case <-time.After(duration):
		return true
	}
}

func (r *round) resultOf(p *process) (job result) {
	r.t.Helper()
	if err := json.Unmarshal(p.stdout.Bytes(), &job); err != nil {
		r.t.Fatalf("%v wrote no result: %v\n%s", p.Args[1:], err, &p.stderr)
	}
	if job.Done+job.Gone+job.Skipped+job.Failed+job.Remaining != job.Planned {
		r.t.Errorf("the counts do not add up: %+v", job)
	}
	return job
}

// recorded asks a new process what became of a job.
func (r *round) recorded(job string) result {
	r.t.Helper()
	p := r.launch("jobs", job)
	if code := p.wait(); code != exitDone {
		r.t.Fatalf("rdtop jobs %s: exit %d\n%s", job, code, &p.stderr)
	}
	return r.resultOf(p)
}

func (r *round) jobFile(job, file string) string {
	return filepath.Join(r.home, ".local", "state", "rdtop", "jobs", job, file)
}

func (r *round) journalSize(job string) int64 {
	stat, err := os.Stat(r.jobFile(job, "journal"))
	testserver.Check(r.t, err)
	return stat.Size()
}

func (p *process) signal(signal syscall.Signal) { p.signalled = p.Process.Signal(signal) == nil }
