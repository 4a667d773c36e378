package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

const terminalWidth, terminalHeight = 80, 24

// terminal is rdtop on a pty, and the screen that its output draws.
type terminal struct {
	ctx      context.Context
	cmd      *exec.Cmd
	pty      *os.File
	opened   time.Time
	patience time.Duration
	// drawn signals new output, and is closed at its end.
	drawn chan struct{}

	mu       sync.Mutex
	screen   *vt.Emulator
	received int64
	lastRead time.Time
}

func (r *rig) openTerminal(args ...string) (t *terminal, err error) {
	t = &terminal{
		ctx: r.ctx, cmd: r.command(r.ctx, append([]string{r.tools.rdtop}, args...)...), patience: r.patience(),
		screen: vt.NewEmulator(terminalWidth, terminalHeight), drawn: make(chan struct{}, 1), opened: time.Now(),
	}
	if t.pty, err = pty.StartWithSize(t.cmd, &pty.Winsize{Cols: terminalWidth, Rows: terminalHeight}); err != nil {
		return nil, err
	}
	// The emulator answers queries, and blocks unless they are taken.
	go func() { _, _ = io.Copy(t.pty, t.screen) }()
	go t.draw()
	return t, nil
}

func (t *terminal) draw() {
	defer close(t.drawn)
	buffer := make([]byte, 64<<10)
	for {
		n, err := t.pty.Read(buffer)
		if err != nil {
			return
		}
		t.mu.Lock()
		t.lastRead, t.received = time.Now(), t.received+int64(n)
		_, _ = t.screen.Write(buffer[:n])
		t.mu.Unlock()
		select {
		case t.drawn <- struct{}{}:
		default:
		}
	}
}

func (t *terminal) look() (screen string, lastRead time.Time, received int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.String(), t.lastRead, t.received
}

// await returns a pattern's match on the screen, and when the output that completed it arrived.
func (t *terminal) await(pattern string) (match []string, at time.Time, err error) {
	wanted, timeout := regexp.MustCompile(pattern), time.After(t.patience)
	for running := true; ; {
		screen, at, _ := t.look()
		if match := wanted.FindStringSubmatch(screen); match != nil {
			return match, at, nil
		} else if !running {
			return nil, at, fmt.Errorf("the screen never showed %s:\n%s", pattern, screen)
		}
		select {
		case _, running = <-t.drawn:
		case <-timeout:
			running = false
		case <-t.ctx.Done():
			return nil, at, t.ctx.Err()
		}
	}
}

// sinceOpened returns how long a pattern took to appear.
func (t *terminal) sinceOpened(pattern string) (time.Duration, error) {
	_, at, err := t.await(pattern)
	return at.Sub(t.opened), err
}

// press types keys, and returns how long the screen took to show a pattern.
func (t *terminal) press(keys, pattern string) (time.Duration, error) {
	pressed := time.Now()
	_, typingErr := t.pty.WriteString(keys)
	_, at, err := t.await(pattern)
	return max(at.Sub(pressed), 0), errors.Join(typingErr, err)
}

func (t *terminal) close() {
	_ = t.cmd.Process.Kill()
	_ = t.cmd.Wait()
	_ = t.pty.Close()
	for range t.drawn {
		continue
	}
	_ = t.screen.InputPipe().(io.Closer).Close()
}
