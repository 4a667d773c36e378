package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// operator runs rdtop as a script would, with a home of its own. Each command starts in another folder.
type operator struct {
	t    *testing.T
	home string
	env  []string
}

func newOperator(t *testing.T, env ...string) *operator {
	t.Parallel()
	return &operator{t, t.TempDir(), env}
}

// running is a command whose output can be read while it runs.
type running struct {
	*exec.Cmd
	t    *testing.T
	path string
}

func (o *operator) command(args ...string) running {
	r := running{Cmd: exec.CommandContext(o.t.Context(), "rdtop", args...), t: o.t}
	r.Dir = o.t.TempDir()
	r.path = filepath.Join(r.Dir, "output")
	file, err := os.Create(r.path)
	testserver.Check(o.t, err)
	o.t.Cleanup(func() { _ = file.Close() })
	r.Stdout, r.Stderr = file, file
	r.Env = append(os.Environ(), "XDG_STATE_HOME="+o.home, "XDG_CONFIG_HOME="+o.home, passwordVariable+"=", "GORACE=atexit_sleep_ms=0")
	r.Env = append(r.Env, o.env...)
	return r
}

func (r running) start() running {
	r.t.Helper()
	testserver.Check(r.t, r.Start())
	return r
}

func (o *operator) start(args ...string) running { return o.command(args...).start() }

func (r running) output() string {
	text, _ := os.ReadFile(r.path)
	return string(text)
}

func (r running) says(text string) {
	r.t.Helper()
	testserver.Await(r.t, text, func() bool { return strings.Contains(r.output(), text) })
}

// ends waits for the exit code and the texts, and returns the id of the job, if one started.
func (r running) ends(code int, texts ...string) (job string) {
	r.t.Helper()
	_ = r.Wait()
	output := r.output()
	missing := false
	for _, text := range texts {
		missing = missing || !strings.Contains(output, text)
	}
	if missing || r.ProcessState.ExitCode() != code {
		r.t.Fatalf("%v: exit code %d, want %d and %q in:\n%.3000s", r.Args, r.ProcessState.ExitCode(), code, texts, output)
	}
	if match := regexp.MustCompile(`Job (\S+) has started`).FindStringSubmatch(output); match != nil {
		return match[1]
	}
	return ""
}

func setKey(n int) []any { return []any{"set", fmt.Sprint("key:", n), n} }

func fill(t *testing.T, s *sandbox.Server, keys int) {
	t.Helper()
	testserver.Check(t, s.Load(t.Context(), keys, setKey))
}

func keysOn(t *testing.T, s *sandbox.Server) int64 { return s.Client.DBSize(t.Context()).Val() }

func wantKeys(t *testing.T, s *sandbox.Server, want int64) {
	t.Helper()
	if got := keysOn(t, s); got != want {
		t.Fatalf("%s has %d keys, want %d", s.Addr, got, want)
	}
}

// deleteAll is a job on what fill made, followed by more arguments.
func deleteAll(args ...string) []string {
	return append([]string{"delete", "--prefix", "key:", "--yes"}, args...)
}
