package tui

import (
	"cmp"
	"errors"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
)

const progressWidth = 12

// status is the one line that says what rdtop is doing.
func (m *model) status(width int) theme.Line {
	if prompt, ok := m.dialog().(*filterPrompt); ok {
		return theme.Join(theme.Heading.Of("Filter: "), prompt.field.draw(width-len("Filter: ")))
	}
	switch {
	case m.flash != nil:
		return m.flash
	case m.anchor != "":
		return theme.Marked.Sprintf("Choosing a range: %s. Move, then press space.", counted(int64(len(m.ranged())), "row"))
	case m.jobRuns():
		return m.jobProgress()
	case m.Keys == nil:
		return theme.Dim.Of("Connecting.")
	case m.Job != nil && m.Keys.Done && m.Keys.Err == nil:
		return jobOutcome(m.Job)
	}
	return m.scanStatus()
}

func (m *model) scanStatus() theme.Line {
	keys := m.Keys
	examined := counted(keys.Progress.Examined, "key")
	switch {
	case keys.Err != nil:
		return theme.Critical.Of("Partial: " + scanFailure(keys.Err))
	case keys.Done && keys.Progress.MayRepeat:
		return theme.Dim.Sprintf("Scanned %s while keys vanished or moved, so totals stay estimates (~). r scans again.", examined)
	case keys.Done:
		line := theme.Dim.Sprintf("Scanned %s in %s at %s.", examined, units.Duration(keys.Elapsed), clock(keys.Started))
		if m.session.Dump() != nil {
			line = theme.Dim.Sprintf("Scanned %s in %s.", examined, units.Duration(keys.Elapsed))
		}
		if keys.Progress.Modelled {
			line = append(line, theme.Dim.Of(" Sizes are estimates.")...)
		}
		if len(keys.Progress.Notes) > 0 {
			line = append(line, theme.Dim.Of(" Notes in 4 Doctor.")...)
		}
		return line
	}
	line := theme.Dotted(reading("Scanning", keys.Progress), pace(m.ScanPaused, cmp.Or(m.ScanWaiting, m.silence()), keys.Remaining()), rateCap(m.ScanRate))
	if keys.Keys == 0 {
		return line
	}
	return theme.Dotted(line, theme.Dim.Of("~ marks an estimate"))
}

func scanFailure(err error) string {
	if partial, ok := errors.AsType[*keyspace.PartialError](err); ok {
		err = partial.Cause
	}
	return errorText(err)
}

func reading(verb string, progress keyspace.Progress) theme.Line {
	if !progress.Fraction.Known {
		return theme.Plain.Of(verb + ": " + counted(progress.Examined, "key"))
	}
	return progressBar(theme.Plain.Of(verb), progress.Fraction.Value)
}

func progressBar(label theme.Line, done float64) theme.Line {
	return theme.Join(label, indent(theme.Gauge(theme.Accent, done, progressWidth)), theme.Plain.Of(" "+units.Percent(done)))
}

// pace says why work is not advancing, or else how long it has to go.
func pace(paused bool, waiting string, left keyspace.Maybe[time.Duration]) theme.Line {
	switch {
	case paused:
		return theme.Warning.Of("paused")
	case waiting != "":
		return theme.Warning.Of("waiting: " + waiting)
	case left.Known:
		return theme.Plain.Of(units.Duration(max(left.Value, time.Second)) + " left")
	}
	return nil
}

func rateCap(rate int) theme.Line {
	if rate == 0 {
		return nil
	}
	return theme.Dim.Of("cap " + perSecond(float64(rate)))
}

// whyNoKeys is what a table of keys shows in place of rows.
func (m *model) whyNoKeys(filtered bool) theme.Line {
	switch keys := m.Keys; {
	case keys == nil && m.Trouble != "":
		return theme.Warning.Of(sentence(m.Trouble) + " Trying again.")
	case keys == nil:
		return theme.Dim.Of("Connecting to " + m.session.Name() + ".")
	case keys.Keys == 0 && keys.Err != nil:
		return theme.Critical.Of("No keys could be read: " + scanFailure(keys.Err))
	case keys.Keys == 0 && keys.Done:
		return theme.Dim.Of("There are no keys.")
	case keys.Keys == 0 && m.ScanWaiting != "":
		return theme.Warning.Of("The scan waits: " + m.ScanWaiting + ".")
	case keys.Keys == 0:
		return theme.Dim.Of("Reading the first keys.")
	case filtered && m.screen == &m.tree && m.tree.here().listing != nil:
		return theme.Dim.Of("No such key was found. esc goes back.")
	case filtered && m.filter.Text != "":
		return theme.Dim.Of("No name listed here contains that text. Press a to search all the keys for it, or i to inspect the key of exactly that name.")
	case filtered && m.filter != keyspace.Filter{}:
		return theme.Dim.Of("Nothing here passes the filters. esc shows all.")
	}
	return theme.Dim.Of("The scan has found no such keys.")
}
