package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/units"
)

// pageFigure is one of the figures at the head of the page.
type pageFigure struct{ Label, Value, Note string }

func (p *postMortem) figures() (figures []pageFigure) {
	if p.Vitals != nil {
		total := p.Vitals.Total
		memory := total.Sample.Memory
		use := pageFigure{"Memory", pageKnown(memory.Used, units.Bytes), "no limit is set"}
		if memory.Limited() {
			use.Note = pageKnown(memory.Pressure(), units.Percent) + " of " + units.Bytes(memory.Max.Value)
		}
		figures = append(figures, use)
		for _, gauge := range []pageGauge{evictionGauge, hitGauge} {
			figure := pageFigure{Label: gauge.title, Value: pageKnown(keyspace.Maybe[float64]{}, gauge.format)}
			if len(total.History) > 0 {
				figure.Value, figure.Note = pageKnown(gauge.read(total.History[len(total.History)-1]), gauge.format), gauge.worst(total.History)
			}
			figures = append(figures, figure)
		}
	}
	if p.Dump != nil {
		figures = append(figures, pageFigure{"Memory", pageKnown(p.Dump.UsedMemory, units.Bytes), "when the dump was written"})
	}
	if p.Keys != nil {
		when := ""
		if p.ScanPredatesJob {
			when = ", when scanned"
		}
		figures = append(figures,
			pageFigure{"Keys" + when, p.About + units.Count(p.Keys.Keys), "holding " + p.About + units.Bytes(p.Keys.Bytes)},
			pageFigure{"No TTL" + when, p.About + units.Percent(p.Keys.NoTTLShare()), "of bytes; " + p.About + units.Short(p.Keys.NoTTLKeys) + " keys"})
	}
	return figures
}

func pageKnown[T any](figure keyspace.Maybe[T], format func(T) string) string {
	if !figure.Known {
		return "unknown"
	}
	return format(figure.Value)
}

// pageHolder is a stretch of the bar that divides used memory.
type pageHolder struct {
	Class, Label string
	Bytes        int64
	X, Width     string
}

func (p *postMortem) holders() (holders []pageHolder) {
	memory := p.Vitals.Total.Sample.Memory
	var scanned keyspace.Tally
	if p.Keys != nil && !p.ScanPredatesJob {
		scanned = p.Keys.Tally
	}
	held, at := memory.Holders(scanned.Bytes, scanned.NoTTLBytes), 0.0
	add := func(class, label string, bytes vitals.Figure) {
		if bytes.Value > 0 && memory.Used.Value > 0 {
			share := float64(bytes.Value) / float64(memory.Used.Value)
			holders, at = append(holders, pageHolder{class, label, bytes.Value, pagePercent(at), pagePercent(share)}), at+share
		}
	}
	if !held.NoTTL.Known {
		add("expiring", "keys", keyspace.Some(held.Keys))
	}
	add("lasting", "keys without a TTL", held.NoTTL)
	add("expiring", "keys with a TTL", held.WithTTL)
	add("clients", "clients", held.Clients)
	add("scripts", "scripts", held.Scripts)
	add("replication", "replication", held.Replication)
	add("other", "key tables and the server itself", keyspace.Some(held.Other))
	return holders
}

// pageEvent is a line of the sequence of events.
type pageEvent struct {
	At          time.Time
	Class, Text string
}

// events lists, in order, when findings came and went and when jobs ran.
func (p *postMortem) events() (events []pageEvent) {
	add := func(at time.Time, class, format string, args ...any) {
		if !at.IsZero() {
			events = append(events, pageEvent{at, class, fmt.Sprintf(format, args...)})
		}
	}
	if p.Doctor != nil && p.Vitals != nil {
		for _, finding := range slices.Concat(p.Doctor.History, p.Doctor.Findings) {
			add(finding.FirstSeen, finding.Severity.String(), "First seen: %s", finding.ID())
		}
		for _, finding := range p.Doctor.History {
			add(finding.LastSeen, "passed", "Last seen: %s", finding.ID())
		}
	}
	for _, job := range slices.Backward(p.Jobs) {
		add(job.Started, "job", "Job %s began: %s %s", job.ID, job.Action, job.What)
		add(job.Ended, "job", "Job %s ended, with %s of %s done", job.ID, units.Count(job.Done), units.Count(job.Planned))
	}
	slices.SortStableFunc(events, func(a, b pageEvent) int { return a.At.Compare(b.At) })
	return events
}
