package tui

import (
	"strings"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
)

const (
	unknown = "?"
	// longestShown bounds text from a server, so that a name of a megabyte costs no more than a short one.
	longestShown = 1024
	labelWidth   = 10
)

// known formats a figure that may be unknown.
func known[T any](figure keyspace.Maybe[T], format func(T) string) string {
	if !figure.Known {
		return unknown
	}
	return format(figure.Value)
}

func perSecond(rate float64) string { return units.Short(int64(rate+0.5)) + "/s" }

func signed(text string, value int64) string {
	if value > 0 {
		return "+" + text
	}
	return text
}

func counted(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return units.Count(n) + " " + noun
}

func share(part, whole int64) float64 {
	if whole <= 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// clock writes a time of day, or a date as well for another day.
func clock(at time.Time) string {
	if at = at.Local(); at.Format(time.DateOnly) != time.Now().Format(time.DateOnly) {
		return at.Format("Jan 02 15:04")
	}
	return at.Format(time.TimeOnly)
}

func brief(text string) string {
	if len(text) > longestShown {
		text = strings.ToValidUTF8(text[:longestShown], "") + "..."
	}
	return theme.Verbatim(text)
}

func keyName(name keyspace.Name) string {
	if name == "" {
		return "(the empty name)"
	}
	return brief(name[:min(len(name), longestShown+1)].String())
}

func ttl(r *keyspace.Record) theme.Line {
	switch {
	case !r.HasTTL():
		return theme.Warning.Of("none")
	case r.TTL <= 0:
		return theme.Dim.Of("expired")
	}
	return theme.Plain.Of(units.Millis(r.TTL))
}

func errorText(err error) string { return strings.ReplaceAll(err.Error(), "\n", "; ") }

// fact is a labelled, wrapped line. It is nothing if there is no text.
func fact(label string, text theme.Line, width int) []theme.Line {
	if len(text) == 0 {
		return nil
	}
	return theme.Hang(theme.Dim.Of(label).Fit(labelWidth), text, width)
}

// facts puts one label before several wrapped texts.
func facts(label string, role theme.Role, texts []string, width int) (lines []theme.Line) {
	for _, text := range texts {
		lines, label = append(lines, fact(label, role.Of(text), width)...), ""
	}
	return lines
}
