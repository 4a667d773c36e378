// Package terminal is a user's side of a pty: a keyboard, and the screen that a program's output draws.
package terminal

import (
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// Terminal is a pty and an emulator.
type Terminal struct {
	// TTY is the program's side.
	TTY *os.File

	master *os.File
	drawn  chan struct{}

	mu     sync.Mutex
	screen *vt.Emulator
	output strings.Builder
	at     time.Time
}

// View is a terminal at one moment.
type View struct {
	// Screen is the text in view, and Output every byte that the program has written.
	Screen, Output string
	// At is when the last output arrived.
	At time.Time
	// Normal is set on the main screen, with the cursor shown.
	Normal bool
}

// Open returns a terminal of the given size.
func Open(width, height int) (*Terminal, error) {
	master, tty, err := pty.Open()
	if err != nil {
		return nil, err
	}
	t := &Terminal{TTY: tty, screen: vt.NewEmulator(width, height), drawn: make(chan struct{}, 1)}
	t.master, err = interruptible(master)
	if err := errors.Join(err, t.Resize(width, height)); err != nil {
		t.Close()
		return nil, err
	}
	// The emulator answers queries, and blocks unless the answers are taken.
	go func() {
		_, _ = io.Copy(t.master, t.screen)
		_, _ = io.Copy(io.Discard, t.screen)
	}()
	go func() {
		_, _ = io.Copy(drawer{t}, t.master)
		_ = t.screen.InputPipe().(io.Closer).Close()
	}()
	return t, nil
}

// interruptible returns the file in a form that Close can end a Read of.
func interruptible(file *os.File) (*os.File, error) {
	defer func() { _ = file.Close() }()
	fd, err := unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	err = unix.SetNonblock(fd, true)
	return os.NewFile(uintptr(fd), file.Name()), err
}

type drawer struct{ *Terminal }

func (d drawer) Write(output []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.at = time.Now()
	d.output.Write(output)
	select {
	case d.drawn <- struct{}{}:
	default:
	}
	return d.screen.Write(output)
}

// Drawn signals new output, to one reader.
func (t *Terminal) Drawn() <-chan struct{} { return t.drawn }

// Look returns the present view.
func (t *Terminal) Look() View {
	t.mu.Lock()
	defer t.mu.Unlock()
	return View{Screen: t.screen.String(), Output: t.output.String(), At: t.at, Normal: !t.screen.IsAltScreen() && !t.screen.CursorHidden()}
}

// Resize changes the size of the window.
func (t *Terminal) Resize(width, height int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.screen.Resize(width, height)
	return pty.Setsize(t.TTY, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
}

// Type sends keys, all at once.
func (t *Terminal) Type(keys string) error {
	_, err := t.master.WriteString(keys)
	return err
}

// HangUp closes the user's side, as a dropped ssh connection does.
func (t *Terminal) HangUp() { _ = t.master.Close() }

// Close closes both sides.
func (t *Terminal) Close() {
	t.HangUp()
	_ = t.TTY.Close()
}
