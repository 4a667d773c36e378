package units

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	day  = 24 * time.Hour
	year = 365 * day
)

// Bytes writes a size in at most eight characters and a sign: 512 B, 8.8 GiB, 148 MiB.
func Bytes(size int64) string {
	return scaled(size, 1024, []string{" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"})
}

// Count writes a number in full: 2,104,332.
func Count(n int64) string { return humanize.Comma(n) }

// Short writes a number in at most five characters and a sign: 212, 1.2k, 3.4M.
func Short(n int64) string { return scaled(n, 1000, []string{"", "k", "M", "G", "T", "P", "E"}) }

func scaled(n int64, step float64, suffixes []string) string {
	value, power := float64(n), 0
	for math.Abs(value) >= 999.5 {
		value /= step
		power++
	}
	decimals := 0
	if power > 0 && math.Abs(value) < 99.95 {
		decimals = 1
	}
	return strconv.FormatFloat(value, 'f', decimals, 64) + suffixes[power]
}

// Duration writes a duration in the largest unit that suits it: 250 ms, 40 s, 4 min, 1.5 h, 3 d.
func Duration(d time.Duration) string {
	unit, name := year, "y"
	switch length := d.Abs(); {
	case length == 0:
		return "0 s"
	case length < time.Second:
		unit, name = time.Millisecond, "ms"
	case length < time.Minute:
		unit, name = time.Second, "s"
	case length < time.Hour:
		unit, name = time.Minute, "min"
	case length < day:
		unit, name = time.Hour, "h"
	case length < year:
		unit, name = day, "d"
	}
	value := float64(d) / float64(unit)
	if math.Abs(value) >= 10 {
		value = math.Round(value)
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + " " + name
}

// Millis writes a TTL in milliseconds, which may be longer than a [time.Duration] can hold.
func Millis(millis int64) string {
	if years := millis / year.Milliseconds(); years > 100 {
		return Short(years) + " y"
	}
	return Duration(time.Duration(millis) * time.Millisecond)
}

// Percent writes a share, where 1 is 100%. It never rounds some to none, or most to all.
func Percent(share float64) string {
	switch {
	case math.IsNaN(share) || math.IsInf(share, 0):
		return "-"
	case share > 0 && share < 0.01:
		return "<1%"
	case share > 0.99 && share < 1:
		return "99%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}
