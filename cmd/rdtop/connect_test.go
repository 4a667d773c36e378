package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/term"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// dialogue is a command that runs on a terminal, seen as the lines that it prints.
type dialogue struct {
	t        *testing.T
	process  *exec.Cmd
	keyboard *os.File
	terminal *os.File
	before   *term.State

	mu      sync.Mutex
	printed bytes.Buffer
}

func startDialogue(t *testing.T, args ...string) *dialogue {
	t.Helper()
	d := &dialogue{t: t, process: exec.CommandContext(t.Context(), "rdtop", args...)}
	var err error
	d.keyboard, d.terminal, err = pty.Open()
	testserver.Check(t, err)
	t.Cleanup(func() { _, _ = d.terminal.Close(), d.keyboard.Close() })
	d.before, err = term.GetState(int(d.terminal.Fd()))
	testserver.Check(t, err)
	d.process.Env = append(os.Environ(), passwordVariable+"=")
	d.process.Stdin, d.process.Stdout, d.process.Stderr = d.terminal, d.terminal, d.terminal
	testserver.Check(t, d.process.Start())
	go func() { _, _ = d.keyboard.WriteTo(d) }()
	return d
}

func (d *dialogue) Write(text []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.printed.Write(text)
}

func (d *dialogue) shows(text string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return strings.Contains(d.printed.String(), text)
}

// answer waits for the text, and then types the keys.
func (d *dialogue) answer(text, keys string) {
	d.t.Helper()
	testserver.Await(d.t, text, func() bool { return d.shows(text) })
	_, err := d.keyboard.WriteString(keys)
	testserver.Check(d.t, err)
}

func (d *dialogue) wantExit(code int) {
	d.t.Helper()
	_ = d.process.Wait()
	after, err := term.GetState(int(d.terminal.Fd()))
	if got := d.process.ProcessState.ExitCode(); got != code || err != nil || !reflect.DeepEqual(after, d.before) {
		d.t.Fatalf("exit code %d, want %d; terminal restored: %v", got, code, reflect.DeepEqual(after, d.before))
	}
}

func TestMissingPasswordIsAskedForAndNotShown(t *testing.T) {
	t.Parallel()
	s := testserver.StartWith(t, sandbox.Options{Password: "hunter2 é"})
	d := startDialogue(t, "scan", s.Addr, "--json")
	d.answer("Password for "+s.Addr, "hunter2 é\r")
	d.answer(`"complete": true`, "")
	if d.wantExit(exitDone); d.shows("hunter2") {
		t.Error("the password was shown")
	}

	d = startDialogue(t, "scan", s.Addr, "--askpass")
	d.answer("Password", "hun\x03")
	d.wantExit(exitPartial)

	for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM} {
		d = startDialogue(t, "scan", s.Addr)
		d.answer("Password", "")
		testserver.Check(t, d.process.Process.Signal(signal))
		d.wantExit(exitPartial)
	}
}

func TestFirstConnectionIsWaitedForOnATerminal(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t, "maxclients 1")
	d := startDialogue(t, "scan", s.Addr)
	d.answer("at maxclients", "q")
	d.wantExit(exitPartial)

	d = startDialogue(t, "scan", s.Addr)
	d.answer("at maxclients", "")
	testserver.Do(t, s, "config", "set", "maxclients", 2)
	d.wantExit(exitDone)
}

func TestTLSFlags(t *testing.T) {
	t.Parallel()
	_, target := testserver.StartTLS(t)
	scan := exec.CommandContext(t.Context(), "rdtop", "scan", target.Addr, "--sni", target.TLS.SNI, "--cacert", "ca.pem", "--cert", "cert.pem", "--key", "key.pem")
	scan.Dir = filepath.Dir(target.TLS.CACert)
	if output, err := scan.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func TestEachServerGetsOnlyItsOwnPassword(t *testing.T) {
	config := t.TempDir()
	t.Setenv("XDG_CONFIG_HOME", config)
	t.Setenv(passwordVariable, "source's")
	t.Setenv(destinationPasswordVariable, "")
	testserver.Check(t, os.Mkdir(filepath.Join(config, "rdtop"), 0o700))
	testserver.Check(t, os.WriteFile(filepath.Join(config, "rdtop", "targets.toml"),
		[]byte("[targets.prod]\nurl = 'cache:6379'\npassword = \"file's\"\nread_only = true\n"), 0o600))
	a := &app{}
	want := func(password server.Secret, readOnly bool) func(server.Target, error) {
		return func(got server.Target, err error) {
			t.Helper()
			if err != nil || got.Password != password || got.ReadOnly != readOnly {
				t.Errorf("password %q, read-only %v, error %v", string(got.Password), got.ReadOnly, err)
			}
		}
	}
	want("file's", true)(a.target([]string{"prod"}))
	want("source's", false)(a.target([]string{"cache:6379"}))
	want("", false)(a.destination("other:6379"))
	want("file's", true)(a.destination("prod"))
	want("file's", true)(a.storedTarget(server.Target{Name: "prod", Addr: "cache:6379"}))
	want("source's", true)(a.storedTarget(server.Target{Name: "prod", Addr: "before:6379"}))

	t.Setenv(destinationPasswordVariable, "destination's")
	a.connection.ReadOnly = true
	want("destination's", true)(a.storedDestination(server.Target{Addr: "other:6379"}))
}
