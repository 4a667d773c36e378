package doctor

import (
	"fmt"
	"slices"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
)

const (
	stormShare = 0.25
	stormKeys  = 1000
	// stormPeak is how many times the usual minute a storm is.
	stormPeak = 5
)

func expiryStorm(e *evidence) *Finding {
	minutes := e.keys.Expiry.Bytes
	if e.keys.Keys-e.keys.NoTTLKeys < stormKeys {
		return nil
	}
	// Keys written within one minute fall into two minutes of the clock. What expires in the
	// first two is a cache with short TTLs, which turns over all the time.
	var before int64
	for at := 1; at < len(minutes); at++ {
		if at >= 2 {
			before += minutes[at-2]
		}
		peak := minutes[at] + minutes[at-1]
		rising := at+1 < len(minutes) && minutes[at+1] > minutes[at-1]
		if at < 3 || rising || share(peak, e.keys.Bytes) < stormShare || peak < 2*stormPeak*before/int64(at-1) {
			continue
		}
		if minutes[at-1] > minutes[at] {
			at--
		}
		return stormAt(e, at, peak)
	}
	return nil
}

func stormAt(e *evidence, minute int, bytes int64) *Finding {
	wait := time.Duration(minute) * time.Minute
	when := e.keys.Expiry.From.Add(wait)
	f := &Finding{
		Summary: fmt.Sprintf("%s of the data expires at about the same minute, in %s.", percent(min(bytes, e.keys.Bytes), e.keys.Bytes), units.Duration(wait)),
		Remedy:  "Add a random part to the TTLs where they are set. Otherwise the misses all reach the database at once.",
	}
	f.note("%s expires within a minute of %s", e.keys.size(bytes), when.UTC().Format("2006-01-02 15:04 UTC"))
	distance := func(row keyspace.Row) time.Duration {
		return time.UnixMilli(int64(row.Detail().ExpiresAt.Mean())).Sub(when).Abs()
	}
	if rows := mainGroups(e.keys.Summary); len(rows) > 0 {
		nearest := slices.MinFunc(rows, func(a, b keyspace.Row) int { return int((distance(a) - distance(b)) / (2 * time.Minute)) })
		if span := nearest.Detail().ExpiresAt; span.Count > 0 && span.Min <= when.Add(2*time.Minute).UnixMilli() && span.Max >= when.Add(-time.Minute).UnixMilli() {
			f.note("%s has TTLs that end then", nameOf(nearest))
			f.Selector = nearest.Selector()
		}
	}
	return f
}

func oddTTL(e *evidence) *Finding {
	const (
		groupsChecked = 200
		leastKeys     = 10
		overAYear     = len(keyspace.Spread{}) - 1
		longestShown  = 250 * 365 * 24 * time.Hour
	)
	var f *Finding
	for _, row := range first(e.keys.Groups, groupsChecked) {
		if row.Keys-row.NoTTLKeys < leastKeys {
			continue
		}
		detail := row.Detail()
		odd := detail.TTL[overAYear]
		if odd < leastKeys || share(odd, detail.TTL.Total()) < 0.1 {
			continue
		}
		longest := time.Duration(min(detail.LongestTTL, longestShown.Milliseconds())) * time.Millisecond
		if f == nil {
			f = &Finding{
				Severity: Note.raisedIf(share(odd, detail.TTL.Total())*share(row.Bytes-row.NoTTLBytes, e.keys.Bytes) >= 0.1),
				Summary:  fmt.Sprintf("Keys of %s have TTLs of more than a year, so in effect they never expire.", nameOf(row)),
				Remedy: fmt.Sprintf("Check whether their writer passes milliseconds, or a Unix time, where seconds are meant. Read as milliseconds, the longest is %s.",
					units.Duration(time.Duration(min(detail.LongestTTL/1000, longestShown.Milliseconds()))*time.Millisecond)),
				Selector: row.Selector(),
			}
		}
		if len(f.Evidence) < listed {
			f.note("%s: %s of the TTLs are over a year, and reach %s; the group holds %s",
				nameOf(row), percent(odd, detail.TTL.Total()), units.Duration(longest), e.keys.size(row.Bytes))
		}
	}
	return f
}
