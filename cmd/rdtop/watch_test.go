package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
	"github.com/rdtop/rdtop/internal/sandbox/testterm"
)

// login runs a shell line on a terminal of its own, as ssh does.
func login(t *testing.T, line string) (*testterm.Terminal, *exec.Cmd) {
	terminal, cmd := testterm.Open(t, 80, 24), exec.CommandContext(t.Context(), "sh", "-c", line)
	cmd.Env = append(os.Environ(), "TERM=xterm", "LC_ALL=C.UTF-8", "XDG_STATE_HOME="+t.TempDir(), "XDG_CONFIG_HOME="+t.TempDir())
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal.TTY, terminal.TTY, terminal.TTY
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	testserver.Check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	return terminal, cmd
}

func wantExit(t *testing.T, cmd *exec.Cmd, code int) {
	t.Helper()
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != code {
		t.Fatal(errors.Join(fmt.Errorf("want exit code %d", code), err))
	}
}

func itemServer(t *testing.T) *sandbox.Server {
	s := testserver.Start(t)
	testserver.Check(t, s.Load(t.Context(), 300, func(n int) []any { return []any{"set", fmt.Sprint("café:", n), "x"} }))
	return s
}

func TestWatchOnAPlainTerminalThroughAResize(t *testing.T) {
	t.Parallel()
	terminal, cmd := login(t, "LC_ALL=C NO_COLOR=1 TERM=screen exec rdtop "+itemServer(t).Addr)
	terminal.Sees(`Scanned 300`)
	terminal.Type(" ")
	terminal.Sees(`>\* .*#+ +300 +100% +caf\\xc3\\xa9:<n>`, `\[1 Overview\]`)
	terminal.Resize(20, 4)
	terminal.Sees(`rdtop needs`)
	terminal.Resize(120, 40)
	terminal.Sees(`\+- Hit rate -`)
	terminal.Type("q")
	wantExit(t, cmd, exitDone)
	if fancy := regexp.MustCompile(`[^\x00-\x7f]|\x1b\[([\d;]*;)?[349]\d[;m]`).FindString(terminal.Output()); fancy != "" {
		t.Errorf("the output holds %q", fancy)
	}
}

func TestWatchADumpOnStandardInput(t *testing.T) {
	t.Parallel()
	s := itemServer(t)
	testserver.Do(t, s, "save")
	terminal, cmd := login(t, "cat "+filepath.Join(s.Dir, "dump.rdb")+" | rdtop - --live "+s.Addr)
	terminal.Sees(`Scanned 300`, `café:<n>`, `primary`)
	terminal.Type("d")
	terminal.Sees(`Type  delete 300`)
	terminal.Type("q")
	wantExit(t, cmd, exitDone)
}

func TestWatchAsksForAMissingPassword(t *testing.T) {
	t.Parallel()
	terminal, _ := login(t, "exec rdtop "+testserver.StartWith(t, sandbox.Options{Password: "hunter2"}).Addr)
	terminal.Sees(`Password for`)
	terminal.Type("hunter2\r")
	terminal.Sees(`There are no keys`)
	if strings.Contains(terminal.Output(), "hunter2") {
		t.Error("the password was on the screen")
	}
}

func TestWatchNamesAWrongAddress(t *testing.T) {
	t.Parallel()
	terminal, cmd := login(t, "exec rdtop unix://"+filepath.Join(t.TempDir(), "s"))
	terminal.Sees(`rdtop: .*`)
	wantExit(t, cmd, exitFailed)
}

func TestWatchStopsItsJobOnAHangUp(t *testing.T) {
	t.Parallel()
	terminal, cmd := login(t, "exec rdtop "+itemServer(t).Addr)
	terminal.Sees(`Scanned 300`)
	terminal.Type("d")
	terminal.Sees(`DELETE 300 keys`)
	terminal.Type("/\x1b[A\x1b[A\x1510\r")
	terminal.Sees(`at most 10 keys/s`, `Type  delete 300`)
	terminal.Type("delete 300\r")
	terminal.Sees(`cap 10/s`)
	testserver.Check(t, cmd.Process.Signal(syscall.SIGHUP))
	terminal.Sees(`stopped with \d+ of 300 keys left`)
	wantExit(t, cmd, exitPartial)
}

// SIGQUIT takes the runtime's way out, as a panic in any goroutine does.
func TestWatchRestoresTheTerminalAfterACrash(t *testing.T) {
	t.Parallel()
	pidFile := filepath.Join(t.TempDir(), "pid")
	terminal, _ := login(t, fmt.Sprintf(`sh -c 'echo $$ >%s; exec rdtop %s'; echo "left with $?"; read line`, pidFile, itemServer(t).Addr))
	terminal.Sees(`Scanned 300`)
	written, err := os.ReadFile(pidFile)
	testserver.Check(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(written)))
	testserver.Check(t, err)
	testserver.Check(t, syscall.Kill(pid, syscall.SIGQUIT))
	terminal.Sees(`left with 2`)
	terminal.Restored()
}
