// Package testterm gives tests a pty, and the screen that its output draws.
package testterm

import (
	"io"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

const patience = 30 * time.Second

// Terminal is a user's side of a pty.
type Terminal struct {
	// TTY is the program's side.
	TTY *os.File

	tb     testing.TB
	master *os.File
	mu     sync.Mutex
	screen *vt.Emulator
	output strings.Builder
}

// Open returns a terminal that closes with the test.
func Open(tb testing.TB, width, height int) *Terminal {
	tb.Helper()
	master, tty, err := pty.Open()
	if err != nil {
		tb.Fatal(err)
	}
	t := &Terminal{TTY: tty, tb: tb, master: interruptible(tb, master), screen: vt.NewEmulator(width, height)}
	t.Resize(width, height)
	// The emulator answers queries, and blocks unless the answers are taken.
	go func() {
		_, _ = io.Copy(t.master, t.screen)
		_, _ = io.Copy(io.Discard, t.screen)
	}()
	go func() {
		_, _ = io.Copy(drawer{t}, t.master)
		_ = t.screen.InputPipe().(io.Closer).Close()
	}()
	tb.Cleanup(func() {
		t.HangUp()
		_ = tty.Close()
	})
	return t
}

// interruptible returns the file in a form that Close can end a Read of.
func interruptible(tb testing.TB, file *os.File) *os.File {
	defer func() { _ = file.Close() }()
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(fd, true)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return os.NewFile(uintptr(fd), file.Name())
}

type drawer struct{ *Terminal }

func (d drawer) Write(output []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.output.Write(output)
	return d.screen.Write(output)
}

// Resize changes the size of the window.
func (t *Terminal) Resize(width, height int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.screen.Resize(width, height)
	if err := pty.Setsize(t.TTY, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}); err != nil {
		t.tb.Fatal(err)
	}
}

// HangUp closes the terminal, as a dropped ssh connection does.
func (t *Terminal) HangUp() { _ = t.master.Close() }

// Type sends keys, all at once.
func (t *Terminal) Type(keys string) {
	t.tb.Helper()
	if _, err := t.master.WriteString(keys); err != nil {
		t.tb.Fatal(err)
	}
}

// Screen returns the text in view.
func (t *Terminal) Screen() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.String()
}

// Output returns every byte that the program has written.
func (t *Terminal) Output() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.output.String()
}

// Sees waits until one screen matches all the patterns, and returns the last one's submatches.
func (t *Terminal) Sees(patterns ...string) (match []string) {
	t.tb.Helper()
	t.await("show "+strings.Join(patterns, " and "), func(screen string) bool {
		for _, pattern := range patterns {
			if match = regexp.MustCompile(pattern).FindStringSubmatch(screen); match == nil {
				return false
			}
		}
		return true
	})
	return match
}

// Loses waits until the screen does not match the pattern.
func (t *Terminal) Loses(pattern string) {
	t.tb.Helper()
	t.await("lose "+pattern, func(screen string) bool { return !regexp.MustCompile(pattern).MatchString(screen) })
}

// Restored waits until the terminal is back on its main screen, with echo on.
func (t *Terminal) Restored() {
	t.tb.Helper()
	t.await("return to normal", func(string) bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		return !t.screen.IsAltScreen() && !t.screen.CursorHidden()
	})
	t.Type("echoed")
	t.Sees("echoed")
}

func (t *Terminal) await(what string, holds func(screen string) bool) {
	t.tb.Helper()
	for deadline := time.Now().Add(patience); !holds(t.Screen()); time.Sleep(15 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.tb.Fatalf("the screen did not %s:\n%s", what, t.Screen())
		}
	}
}
