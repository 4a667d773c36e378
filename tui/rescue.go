package tui

import (
	"os"
	"os/exec"
	"runtime/debug"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"
)

// rescueScript waits for the first line of a crash report, restores the terminal, and repeats
// that line, which went to the alternate screen. The rest of the report follows by itself.
const rescueScript = `trap '' HUP INT TERM TTOU
IFS= read -r first || exit 0
stty sane <&3
printf '%s%s\n' "$1" "$first"
cat >/dev/null`

var normalModes = ansi.ResetStyle + ansi.ResetModifyOtherKeys + ansi.PopKittyKeyboard(1) +
	ansi.ResetModeBracketedPaste + ansi.ResetModeAltScreenSaveCursor + ansi.ShowCursor

// RescueOnCrash has the terminal restored even after a panic in a goroutine that nothing can
// recover. The runtime copies its report to a shell, through a socket so small that the
// dying process must wait until the shell has done its work.
func (t Terminal) RescueOnCrash() (dismiss func(), _ error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	report, reader := os.NewFile(uintptr(ends[0]), "report"), os.NewFile(uintptr(ends[1]), "reader")
	defer func() { _, _ = report.Close(), reader.Close() }()
	unix.CloseOnExec(ends[0])
	if err := unix.SetsockoptInt(ends[0], unix.SOL_SOCKET, unix.SO_SNDBUF, 1); err != nil {
		return nil, err
	}
	shell := exec.Command("/bin/sh", "-c", rescueScript, "rdtop-rescue", normalModes)
	shell.Stdin, shell.Stdout, shell.ExtraFiles = reader, t.Screen, []*os.File{t.Keys}
	if err := shell.Start(); err != nil {
		return nil, err
	}
	return func() {
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
		_ = shell.Wait()
	}, debug.SetCrashOutput(report, debug.CrashOptions{})
}
