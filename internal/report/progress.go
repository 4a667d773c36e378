package report

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
)

const (
	barCells    = 20
	redrawEvery = 200 * time.Millisecond
)

// Bar is one line of progress on a terminal. Anywhere else it writes nothing, and neither does
// it for work that is over at once. It is safe for concurrent use.
type Bar struct {
	terminal *os.File
	label    string
	started  time.Time

	mu    sync.Mutex
	drawn time.Time
}

// NewBar returns a bar on the file, which is usually standard error.
func NewBar(file *os.File, label string) *Bar {
	bar := &Bar{label: label, started: time.Now()}
	if term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		bar.terminal = file
	}
	return bar
}

// Set shows how much is done, from 0 to 1, and some words. It may be called at any rate.
func (b *Bar) Set(fraction keyspace.Maybe[float64], words string) {
	b.draw(fraction, func() string { return words })
}

// Show shows the progress of a source: keys, and time left or why it waits.
func (b *Bar) Show(progress keyspace.Progress) {
	b.draw(progress.Fraction, func() string {
		words := keyCount(progress.Examined)
		if progress.Waiting != "" {
			return words + ", waiting: " + progress.Waiting
		}
		if left := progress.Remaining(time.Since(b.started)); left.Known {
			return words + ", " + units.Duration(max(time.Second, left.Value.Round(time.Second))) + " left"
		}
		return words
	})
}

func (b *Bar) draw(fraction keyspace.Maybe[float64], words func() string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.terminal == nil || min(time.Since(b.started), time.Since(b.drawn)) < redrawEvery {
		return
	}
	line := b.label + " "
	if fraction.Known {
		done := min(max(fraction.Value, 0), 1)
		line += fmt.Sprintf("[%-*s] %4s  ", barCells, strings.Repeat("#", int(done*barCells)), units.Percent(done))
	}
	line += keyspace.ParseName(words()).String()
	if width, _, err := term.GetSize(int(b.terminal.Fd())); err == nil && width > 1 {
		line = ansi.Truncate(line, width-1, "")
	}
	fmt.Fprint(b.terminal, "\r"+line+ansi.EraseLineRight)
	b.drawn = time.Now()
}

// Clear wipes the line, so that something else can be printed.
func (b *Bar) Clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.drawn.IsZero() {
		fmt.Fprint(b.terminal, "\r"+ansi.EraseLineRight)
		b.drawn = time.Time{}
	}
}

// Watch returns the source with the bar following its stream, and cleared when that ends.
func (b *Bar) Watch(source keyspace.Source) keyspace.Source { return watchedSource{source, b} }

type watchedSource struct {
	source keyspace.Source
	bar    *Bar
}

func (w watchedSource) Stream(ctx context.Context, query keyspace.Query, emit func(keyspace.Batch) error) error {
	defer w.bar.Clear()
	return w.source.Stream(ctx, query, func(batch keyspace.Batch) error {
		w.bar.Show(batch.Progress)
		return emit(batch)
	})
}
