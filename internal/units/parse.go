// Package units reads and writes sizes, durations and counts as people do.
package units

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/xhit/go-str2duration/v2"
)

var (
	sizeSyntax       = regexp.MustCompile(`^(\d+|\d{1,3}(?:,\d{3})+|\d*\.\d+) *(?:([kmgt])(i?b|i)?|b|bytes?)?$`)
	bareNumber       = regexp.MustCompile(`^[-+]?(\d+|\d*\.\d+)$`)
	capitalM         = regexp.MustCompile(`\d *M\b`)
	pointedThousands = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)
	letterRun        = regexp.MustCompile(`[a-z]+`)
	spaceByUnit      = regexp.MustCompile(` *([a-z]+) *`)
	durationUnit     = map[string]string{
		"sec": "s", "secs": "s", "second": "s", "seconds": "s",
		"min": "m", "mins": "m", "minute": "m", "minutes": "m",
		"hr": "h", "hrs": "h", "hour": "h", "hours": "h",
		"day": "d", "days": "d", "week": "w", "weeks": "w",
	}
)

// ParseSize reads a size such as 512, 1mb or 1.5 GiB. As in redis.conf, kb, mb and gb are
// powers of 1024, and k, m and g are powers of 1000.
func ParseSize(text string) (int64, error) {
	if parts := sizeSyntax.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); parts != nil {
		number, unit := parts[1], parts[2]
		if unit == "" && strings.Contains(number, ".") {
			return 0, fmt.Errorf("%q is not a whole number of bytes: add a unit, or leave out the point", text)
		}
		if parts[3] != "" {
			unit += "ib"
		}
		if size, err := humanize.ParseBytes(number + unit); err == nil && size <= math.MaxInt64 {
			return int64(size), nil
		}
	}
	return 0, fmt.Errorf("%q is not a size: write it like 512, 100kb or 1.5GiB", text)
}

// ParseDuration reads a duration such as 90s, 7d, 1d12h or "2 hours". A bare number is
// seconds, as in Redis. The result may be zero or negative.
func ParseDuration(text string) (time.Duration, error) {
	if capitalM.MatchString(text) {
		return 0, fmt.Errorf("%q could be minutes or months: write m for minutes, or a number of days", text)
	}
	compact := strings.ToLower(strings.TrimSpace(text))
	if pointedThousands.MatchString(compact) {
		return 0, fmt.Errorf("the point in %q could mark decimals or thousands: add a unit, or leave it out", text)
	}
	if bareNumber.MatchString(compact) {
		compact += "s"
	}
	compact = letterRun.ReplaceAllStringFunc(compact, func(unit string) string {
		if short, ok := durationUnit[unit]; ok {
			return short
		}
		return unit
	})
	duration, err := str2duration.ParseDuration(spaceByUnit.ReplaceAllString(compact, "$1"))
	if err != nil {
		return 0, fmt.Errorf("%q is not a duration: write it like 90s, 15m, 24h or 1d12h", text)
	}
	return duration, nil
}
