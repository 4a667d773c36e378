package doctor

import (
	"slices"
	"time"
)

const (
	historyKept = 200
	// sameEpisode is the longest gap after which a finding is taken to go on, and not to be new.
	sameEpisode = 30 * time.Second
)

// chronicle dates findings and remembers those that have passed, since some incidents erase
// their own cause.
type chronicle struct {
	// worst holds each present finding as it last was at its highest severity.
	worst  []Finding
	passed []Finding
}

// record dates the findings in place, and returns those that have passed, the latest first.
func (c *chronicle) record(findings []Finding, now time.Time) []Finding {
	take := func(from *[]Finding, id string) (Finding, bool) {
		at := slices.IndexFunc(*from, func(f Finding) bool { return f.ID() == id })
		if at < 0 || from == &c.passed && now.Sub((*from)[at].LastSeen) > sameEpisode {
			return Finding{}, false
		}
		f := (*from)[at]
		*from = slices.Delete(*from, at, at+1)
		return f, true
	}
	worst := make([]Finding, len(findings))
	for i := range findings {
		f := &findings[i]
		f.FirstSeen, f.LastSeen = now, now
		was, known := take(&c.worst, f.ID())
		if !known {
			was, known = take(&c.passed, f.ID())
		}
		if known {
			f.FirstSeen, was.LastSeen = was.FirstSeen, now
		}
		// A finding that no longer names its client is the worse record.
		if worst[i] = *f; known && (was.Severity > f.Severity || was.Fix != nil && f.Fix == nil) {
			worst[i] = was
		}
	}
	for i := range c.worst {
		c.worst[i].Fix = nil
	}
	c.worst, c.passed = worst, first(slices.Concat(c.worst, c.passed), historyKept)
	return slices.Clone(c.passed)
}
