package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/rdtop/rdtop/collectors/server"
)

// keyboard reads standard input one byte at a time, and stops when its context ends. It never
// takes input that is meant for whoever reads next.
type keyboard struct {
	ctx context.Context
	*app
}

func (k keyboard) Read(into []byte) (int, error) {
	const pollMillis = 50
	for k.ctx.Err() == nil {
		var ready unix.FdSet
		fd, timeout := int(k.stdin.Fd()), unix.NsecToTimeval(pollMillis*1e6)
		ready.Set(fd)
		if count, err := unix.Select(fd+1, &ready, nil, nil, &timeout); count > 0 || err != nil && !errors.Is(err, unix.EINTR) {
			return k.stdin.Read(into[:1])
		}
	}
	return 0, k.ctx.Err()
}

func (k keyboard) Write(text []byte) (int, error) { return k.stderr.Write(text) }

// askPassword reads a password without showing it. Without a terminal it takes the first line
// of standard input, as redis-cli does.
func (a *app) askPassword(ctx context.Context, target server.Target) (server.Secret, error) {
	var line string
	saved, err := term.MakeRaw(int(a.stdin.Fd()))
	if err == nil {
		defer func() { _ = term.Restore(int(a.stdin.Fd()), saved) }()
		line, err = term.NewTerminal(keyboard{ctx, a}, "").ReadPassword(fmt.Sprintf("Password for %s: ", target))
		if errors.Is(err, io.EOF) {
			// It is how the line editor reports ctrl+c.
			fmt.Fprint(a.stderr, "\r\n")
			return "", context.Canceled
		}
	} else {
		line, _ = bufio.NewReader(keyboard{ctx, a}).ReadString('\n')
	}
	if line = strings.TrimRight(line, "\r\n"); line == "" {
		return "", cmp.Or(ctx.Err(), errors.New("no password was given"))
	}
	return server.Secret(line), nil
}

// untilQuit returns a context that also ends when q or ctrl+c is pressed. The terminal is raw
// until stop is called.
func (a *app) untilQuit(ctx context.Context) (_ context.Context, stop func()) {
	const ctrlC = 3
	ctx, quit := context.WithCancel(ctx)
	saved, err := term.MakeRaw(int(a.stdin.Fd()))
	if err != nil {
		return ctx, quit
	}
	var listening sync.WaitGroup
	listening.Go(func() {
		defer quit()
		for key := []byte{0}; key[0] != 'q' && key[0] != ctrlC; {
			if _, err := (keyboard{ctx, a}).Read(key); err != nil {
				return
			}
		}
	})
	return ctx, func() {
		quit()
		listening.Wait()
		_ = term.Restore(int(a.stdin.Fd()), saved)
	}
}
