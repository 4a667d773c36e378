package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
	"github.com/rdtop/rdtop/internal/sandbox/testterm"
)

// dialogue is a command that asks questions on a terminal.
type dialogue struct {
	*testterm.Terminal
	t       *testing.T
	process *exec.Cmd
}

func startDialogue(t *testing.T, args ...string) dialogue {
	t.Helper()
	d := dialogue{testterm.Open(t, 160, 100), t, exec.CommandContext(t.Context(), "rdtop", args...)}
	d.process.Env = append(os.Environ(), passwordVariable+"=")
	d.process.Stdin, d.process.Stdout, d.process.Stderr = d.TTY, d.TTY, d.TTY
	testserver.Check(t, d.process.Start())
	return d
}

func (d dialogue) wantExit(code int) {
	d.t.Helper()
	if err := d.process.Wait(); d.process.ProcessState.ExitCode() != code {
		d.t.Fatalf("want exit code %d, got %v:\n%s", code, err, d.Screen())
	}
	d.Restored()
}

func TestMissingPasswordIsAskedForAndNotShown(t *testing.T) {
	t.Parallel()
	s := testserver.StartWith(t, sandbox.Options{Password: "hunter2 é"})
	d := startDialogue(t, "scan", s.Addr, "--json")
	d.Sees("Password for " + s.Addr)
	d.Type("hunter2 é\r")
	d.Sees(`"complete": true`)
	if d.wantExit(exitDone); strings.Contains(d.Output(), "hunter2") {
		t.Error("the password was shown")
	}

	d = startDialogue(t, "scan", s.Addr, "--askpass")
	d.Sees("Password")
	d.Type("hun\x03")
	d.wantExit(exitPartial)

	for _, signal := range []os.Signal{syscall.SIGINT, syscall.SIGTERM} {
		d = startDialogue(t, "scan", s.Addr)
		d.Sees("Password")
		testserver.Check(t, d.process.Process.Signal(signal))
		d.wantExit(exitPartial)
	}
}

func TestFirstConnectionIsWaitedForOnATerminal(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t, "maxclients 1")
	d := startDialogue(t, "scan", s.Addr)
	d.Sees("at maxclients")
	d.Type("q")
	d.wantExit(exitPartial)

	d = startDialogue(t, "scan", s.Addr)
	d.Sees("at maxclients")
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
