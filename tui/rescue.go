package tui

import (
	"errors"
	"os"
	"os/exec"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"
)

// rescueScript waits for the first line of a crash report, restores the terminal, and then
// passes the whole report on.
const rescueScript = `trap '' HUP INT TERM TTOU
IFS= read -r first || exit 0
stty sane <&3
printf %s "$1"
printf '%s\n' "$first" >&2
cat >&2`

var normalModes = ansi.ResetStyle + ansi.ResetModifyOtherKeys + ansi.PopKittyKeyboard(1) +
	ansi.ResetModeBracketedPaste + ansi.ResetModeAltScreenSaveCursor + ansi.ShowCursor

// RescueOnCrash has the terminal restored even after a panic in a goroutine that nothing can
// recover. Until dismiss, standard error leads to a shell, through a socket so small that the
// dying process must wait until the shell has done its work. Nothing else may write to it.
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
	stderr, err := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	shell := exec.Command("/bin/sh", "-c", rescueScript, "rdtop-rescue", normalModes)
	shell.Stdin, shell.Stdout, shell.Stderr, shell.ExtraFiles = reader, t.Screen, os.Stderr, []*os.File{t.Keys}
	if err := shell.Start(); err != nil {
		return nil, errors.Join(err, unix.Close(stderr))
	}
	return func() {
		_, _, _ = unix.Dup2(stderr, unix.Stderr), unix.Close(stderr), shell.Wait()
	}, unix.Dup2(ends[0], unix.Stderr)
}
