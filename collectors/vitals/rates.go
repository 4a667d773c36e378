package vitals

import (
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// Rate is events a second.
type Rate = keyspace.Maybe[float64]

type counter int

const (
	commands counter = iota
	hits
	misses
	evictions
	expiries
	rejections
	oomErrors
	misconfErrors
	counterCount
)

type counters [counterCount]Figure

func countersOf(info server.Info) counters {
	// An error that never happened has no line, so it is zero wherever errors are counted at all.
	errorCount := func(code string) Figure {
		count := figure(info.Nested("errorstat_"+code), "count")
		count.Known = count.Known || figure(info, "total_error_replies").Known
		return count
	}
	return counters{
		commands: figure(info, "total_commands_processed"),
		hits:     figure(info, "keyspace_hits"), misses: figure(info, "keyspace_misses"),
		evictions: figure(info, "evicted_keys"), expiries: figure(info, "expired_keys"),
		rejections: figure(info, "rejected_connections"),
		oomErrors:  errorCount("OOM"), misconfErrors: errorCount("MISCONF"),
	}
}

// Rates is what the application did between two samples. rdtop's own commands are taken out.
type Rates struct {
	// Window is zero, and every rate unknown, until there are two samples to compare.
	Window                   time.Duration
	Commands, Hits, Misses   Rate
	Evictions, Expiries      Rate
	OOMErrors, MisconfErrors Rate
	// Rejections are connections refused at maxclients.
	Rejections Rate
	// Uncorrected marks a window in which rdtop's own lookups could not be counted exactly.
	Uncorrected bool
}

// HitRate returns the share of lookups that found their key. It is unknown without lookups.
func (r Rates) HitRate() keyspace.Maybe[float64] {
	lookups := r.Hits.Value + r.Misses.Value
	if !r.Hits.Known || !r.Misses.Known || lookups == 0 {
		return keyspace.Maybe[float64]{}
	}
	return keyspace.Some(r.Hits.Value / lookups)
}

// follows reports whether no restart or RESETSTAT lies between the two samples.
func (s *Sample) follows(before *Sample) bool {
	for c, now := range s.counters {
		if now.Known && now.Value < before.counters[c].Value {
			return false
		}
	}
	return s.runID == before.runID
}

// Between returns the rates from one sample of a node to a later one. There are none across
// a restart or a RESETSTAT.
func Between(before, after *Sample) Rates {
	window := after.At.Sub(before.At)
	if window <= 0 || !after.follows(before) {
		return Rates{}
	}
	rates := Rates{Window: window, Uncorrected: after.own.Lost != before.own.Lost}
	net := func(c counter, own int64) Rate {
		if !before.counters[c].Known || !after.counters[c].Known {
			return Rate{}
		}
		events := after.counters[c].Value - before.counters[c].Value - own
		if events < 0 && (c == hits || c == misses) {
			rates.Uncorrected = true
		}
		return keyspace.Some(float64(max(0, events)) / window.Seconds())
	}
	rates.Commands = net(commands, after.own.Commands-before.own.Commands)
	rates.Hits = net(hits, after.own.Hits-before.own.Hits)
	rates.Misses = net(misses, after.own.Misses-before.own.Misses)
	rates.Evictions, rates.Expiries, rates.Rejections = net(evictions, 0), net(expiries, 0), net(rejections, 0)
	rates.OOMErrors, rates.MisconfErrors = net(oomErrors, after.own.OutOfMemory-before.own.OutOfMemory), net(misconfErrors, 0)
	return rates
}
