package tui

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/theme"
)

// waiting is a window that stands for work in the background. Closing it ends the work.
type waiting struct {
	title  string
	cancel context.CancelFunc
	// progress is set by the work.
	progress atomic.Pointer[theme.Line]
	failure  error
}

func (w *waiting) release() { w.cancel() }

// watch returns the function by which a scan shows its progress in the window.
func (w *waiting) watch(verb string) func(keyspace.Progress) {
	return func(progress keyspace.Progress) {
		w.progress.Store(new(theme.Dotted(reading(verb, progress), pace(false, progress.Waiting, keyspace.Maybe[time.Duration]{}), theme.Dim.Of("this only reads"))))
	}
}

func (w *waiting) bindings(m *model) []binding {
	if w.failure != nil {
		return []binding{bind("", can("back", m.pop), "esc", "enter")}
	}
	return []binding{bind("", can("cancel", m.pop), "esc")}
}

func (w *waiting) draw(m *model, width, height int) []theme.Line {
	width = min(width, dialogWidth)
	text := theme.Dim.Of("Working.")
	if w.failure != nil {
		text = theme.Critical.Of(errorText(w.failure))
	} else if why := m.silence(); why != "" {
		text = theme.Warning.Of("Waiting: " + why)
	} else if progress := w.progress.Load(); progress != nil {
		text = *progress
	}
	return boxed(theme.Heading.Of(w.title), nil, slices.Concat([]theme.Line{nil}, text.Wrap(width-theme.BoxMargin), []theme.Line{nil}), width, height)
}

// await does work behind a waiting window, which shows its error if it fails. Then is called
// with the result once that window is in view, and never if it has been closed.
func await[T any](m *model, title string, work func(context.Context, *waiting) (T, error), then func(T, *waiting) tea.Cmd) tea.Cmd {
	ctx, cancel := context.WithCancel(m.session.Context())
	w := &waiting{title: title, cancel: cancel}
	m.push(w)
	finish := func() tea.Msg {
		result, err := work(ctx, w)
		var deliver step
		deliver = func() tea.Cmd {
			switch w.failure = err; {
			case err != nil || ctx.Err() != nil:
				return nil
			case m.dialog() != w:
				return after(busyInterval, deliver)
			}
			return then(result, w)
		}
		return deliver
	}
	return tea.Batch(finish, w.redraws(m))
}

// redraws keeps the progress moving for as long as the work goes on.
func (w *waiting) redraws(m *model) tea.Cmd {
	return after(busyInterval, func() tea.Cmd {
		if w.failure != nil || !slices.Contains(m.dialogs, dialog(w)) {
			return nil
		}
		return w.redraws(m)
	})
}

func after(delay time.Duration, next step) tea.Cmd {
	return tea.Tick(delay, func(time.Time) tea.Msg { return next })
}
