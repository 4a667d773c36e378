package tui

import (
	"os"
	"os/exec"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/rdtop/rdtop/internal/sandbox/testserver"
	"github.com/rdtop/rdtop/internal/sandbox/testterm"
)

func TestAWorkersPanicIsReportedWhole(t *testing.T) {
	t.Parallel()
	const crash = "RDTOP_TEST_CRASH"
	if os.Getenv(crash) != "" {
		_, err := Terminal{Keys: os.Stdin, Screen: os.Stdout}.RescueOnCrash()
		testserver.Check(t, err)
		_, err = term.MakeRaw(int(os.Stdin.Fd()))
		testserver.Check(t, err)
		_, err = os.Stdout.WriteString(ansi.SetModeAltScreenSaveCursor)
		testserver.Check(t, err)
		go panic("in a worker")
		select {}
	}
	terminal, child := testterm.Open(t, 200, 50), exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), crash+"=1", "GOTRACEBACK=single")
	child.Stdin, child.Stdout, child.Stderr = terminal.TTY, terminal.TTY, terminal.TTY
	_ = child.Run()
	terminal.Sees(`^panic: in a worker\s+goroutine \d+ \[running\]:\s`, `created by .*\s+\S+rescue_test.go:\d+`)
	terminal.Restored()
}
