package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"syscall"
	"time"

	"github.com/rdtop/rdtop/internal/sandbox/terminal"
)

const (
	enter     = "\r"
	backTab   = "\x1b[Z"
	clearLine = "\x15"
)

// operator is someone at an 80x24 terminal with rdtop on it. After the first failure, which
// stays in err, every step returns at once.
type operator struct {
	*terminal.Terminal
	// ctx ends when rdtop does.
	ctx      context.Context
	pid      int
	opened   time.Time
	patience time.Duration
	err      error
}

// operate runs the screens for as long as work takes.
func (r *rig) operate(target string, work func(*operator)) error {
	t, err := terminal.Open(80, 24)
	if err != nil {
		return err
	}
	defer t.Close()
	ctx, end := context.WithCancel(r.ctx)
	defer end()
	cmd := r.command(ctx, r.tools.rdtop, target)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = t.TTY, t.TTY, t.TTY, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	o := &operator{Terminal: t, ctx: ctx, opened: time.Now(), patience: r.patience()}
	if err := cmd.Start(); err != nil {
		return err
	}
	o.pid = cmd.Process.Pid
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		end()
		close(exited)
	}()
	work(o)
	end()
	<-exited
	return o.err
}

// check keeps the first failure.
func (o *operator) check(err error) {
	if o.err == nil {
		o.err = err
	}
}

// sees waits for a pattern. It returns the submatches, and when the output that completed it arrived.
func (o *operator) sees(pattern string) (match []string, at time.Time) {
	wanted := regexp.MustCompile(pattern)
	ctx, cancel := context.WithTimeout(o.ctx, o.patience)
	defer cancel()
	for o.err == nil {
		view := o.Look()
		if match := wanted.FindStringSubmatch(view.Screen); match != nil {
			return match, view.At
		}
		select {
		case <-o.Drawn():
		case <-ctx.Done():
			o.err = errors.Join(ctx.Err(), fmt.Errorf("the screen never showed %s:\n%s", pattern, view.Screen))
		}
	}
	return make([]string, 1+wanted.NumSubexp()), o.opened
}

// sinceOpened returns how long a pattern took to appear.
func (o *operator) sinceOpened(pattern string) time.Duration {
	_, at := o.sees(pattern)
	return at.Sub(o.opened)
}

// press types keys, and returns how long the screen took to show a pattern.
func (o *operator) press(keys, pattern string) time.Duration {
	pressed := time.Now()
	if o.err == nil {
		o.err = o.Type(keys)
	}
	_, at := o.sees(pattern)
	return max(at.Sub(pressed), 0)
}

func (o *operator) pause(length time.Duration) {
	if o.err == nil {
		o.err = pause(o.ctx, length)
	}
}

// confirm answers the plan in view, and returns how long the screen then took to show a pattern.
func (o *operator) confirm(pattern string) time.Duration {
	asked, _ := o.sees(`Type  (.+?)  to start|Press  y  to start`)
	if asked[1] == "" {
		return o.press("y", pattern)
	}
	return o.press(asked[1]+enter, pattern)
}
