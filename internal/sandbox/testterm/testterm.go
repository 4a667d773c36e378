// Package testterm gives a test a terminal, and ways to wait for what it shows.
package testterm

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rdtop/rdtop/internal/sandbox/terminal"
)

const patience = 30 * time.Second

// Terminal fails its test on any error.
type Terminal struct {
	*terminal.Terminal
	tb testing.TB
}

// Open returns a terminal that closes with the test.
func Open(tb testing.TB, width, height int) *Terminal {
	tb.Helper()
	opened, err := terminal.Open(width, height)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(opened.Close)
	return &Terminal{opened, tb}
}

// Resize changes the size of the window.
func (t *Terminal) Resize(width, height int) {
	t.tb.Helper()
	if err := t.Terminal.Resize(width, height); err != nil {
		t.tb.Fatal(err)
	}
}

// Type sends keys, all at once.
func (t *Terminal) Type(keys string) {
	t.tb.Helper()
	if err := t.Terminal.Type(keys); err != nil {
		t.tb.Fatal(err)
	}
}

// Screen returns the text in view.
func (t *Terminal) Screen() string { return t.Look().Screen }

// Output returns every byte that the program has written.
func (t *Terminal) Output() string { return t.Look().Output }

// Sees waits until one screen matches all the patterns, and returns the last one's submatches.
func (t *Terminal) Sees(patterns ...string) (match []string) {
	t.tb.Helper()
	t.await("show "+strings.Join(patterns, " and "), func(view terminal.View) bool {
		for _, pattern := range patterns {
			if match = regexp.MustCompile(pattern).FindStringSubmatch(view.Screen); match == nil {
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
	t.await("lose "+pattern, func(view terminal.View) bool { return !regexp.MustCompile(pattern).MatchString(view.Screen) })
}

// Restored waits until the terminal is back on its main screen, with echo on.
func (t *Terminal) Restored() {
	t.tb.Helper()
	t.await("return to normal", func(view terminal.View) bool { return view.Normal })
	t.Type("echoed")
	t.Sees("echoed")
}

func (t *Terminal) await(what string, holds func(terminal.View) bool) {
	t.tb.Helper()
	for deadline := time.Now().Add(patience); !holds(t.Look()); time.Sleep(15 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.tb.Fatalf("the screen did not %s:\n%s", what, t.Screen())
		}
	}
}
