package tui

import (
	"math/rand/v2"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/rdtop/rdtop/internal/sandbox/testserver"
	"github.com/rdtop/rdtop/tui/session"
)

// No command is run here, so nothing reaches the server.
func TestAnyKeysAtAnySizeFillTheWindowExactly(t *testing.T) {
	t.Parallel()
	server := shop(t)
	testserver.Do(t, server, "set", "用户🔥", "wide")
	for _, options := range []session.Options{on(server.Target()), {Dump: dumpOf(t, server)}} {
		s := startSession(t, options)
		m, random := newModel(s), rand.New(rand.NewPCG(1, 2))
		keys := []rune("12345jjkhlgG  vudtmf/Nnsic?EURpx用")
		keys = append(keys, tea.KeyEnter, tea.KeyEnter, tea.KeyEscape, tea.KeyEscape, tea.KeyEscape, tea.KeyEscape, tea.KeyTab, tea.KeyPgDown)
		for turn := range 1500 {
			if turn == 100 {
				// A random p may have paused the scan before it ended.
				s.ScanThrottle().SetPaused(false)
				testserver.Await(t, "the scan", func() bool { keys := s.Snapshot().Keys; return keys != nil && keys.Done })
			}
			key := tea.KeyPressMsg{Code: keys[random.IntN(len(keys))]}
			if key.Code >= ' ' && key.Code < tea.KeyExtended {
				key.Text = string(key.Code)
			}
			size := tea.WindowSizeMsg{Width: 1 + random.IntN(1+random.IntN(300)), Height: 1 + random.IntN(50)}
			m.Update(size)
			m.Update(key)
			if turn%10 == 9 {
				m.Update(s.Snapshot())
			}
			frame := m.frame()
			if len(frame) != size.Height {
				t.Fatalf("%d lines in %v", len(frame), size)
			}
			for _, line := range frame {
				if ansi.StringWidthWc(line.String()) > size.Width {
					t.Fatalf("%q does not fit in %v", line, size)
				}
			}
		}
	}
}

func TestTheCursorFollowsItsRowOnceItIsPlaced(t *testing.T) {
	t.Parallel()
	var l list[hostRow]
	set := func(addrs ...string) string {
		l.set(mapped(addrs, func(addr string) (row hostRow) { row.Addr = addr; return row }))
		row, _ := l.current()
		return row.Addr
	}
	if set("a", "b", "c"); set("c", "b", "a") != "c" {
		t.Error("an untouched cursor left the first row")
	}
	if l.move(1); set("a", "c", "b") != "b" {
		t.Error("the cursor lost its row")
	}
	if set(); set("c", "b") != "b" {
		t.Error("the cursor lost its row while the list was empty")
	}
}

func TestAPasswordIsConcealedAsItIsTyped(t *testing.T) {
	t.Parallel()
	for typed, shown := range map[string]string{
		"cache:6379":                 "cache:6379",
		"redis://cache:6379/2":       "redis://cache:6379/2",
		"redis://[::1]:6379":         "redis://[::1]:6379",
		"redis:/":                    "redis:/",
		"redis://:1234":              "redis://:****",
		"redis://me:sécret":          "redis://me:******",
		"rediss://me:p@ss@cache:637": "rediss://me:****@cache:637",
	} {
		if got := concealPassword(typed); got != shown {
			t.Errorf("%s is shown as %s", typed, got)
		}
	}
}
