package units

import (
	"math"
	"testing"
	"time"
)

func TestParseSize(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]int64{
		"512": 512, "512 B": 512, "1,024": 1024, "1k": 1000, "1kb": 1024, "1MB": 1 << 20, " 1.5 GiB ": 3 << 29, "2Gi": 2 << 30,
	} {
		if got, err := ParseSize(text); got != want || err != nil {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "mb", "-1", "1,5 GB", "1.500", "1.5 B", "1 2", "1e3", "99999999999tb"} {
		if got, err := ParseSize(text); err == nil {
			t.Errorf("%q: got %d", text, got)
		}
	}
}

func TestParseDuration(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]time.Duration{
		"90": 90 * time.Second, "0": 0, "-5": -5 * time.Second, "7d": 7 * day, "1d12h": 36 * time.Hour, "1D 12H": 36 * time.Hour,
		"1.5h": 90 * time.Minute, "2 weeks": 14 * day, "15 min": 15 * time.Minute, "250ms": 250 * time.Millisecond,
	} {
		if got, err := ParseDuration(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "d", "1 2", "1h30", "1 month", "1M", "1,5h", "86.400", "999999999d"} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestFormats(t *testing.T) {
	t.Parallel()
	for _, c := range [][2]string{
		{Bytes(0), "0 B"},
		{Bytes(999), "999 B"},
		{Bytes(1023), "1.0 KiB"},
		{Bytes(-148 << 20), "-148 MiB"},
		{Bytes(math.MaxInt64), "8.0 EiB"},
		{Count(2104332), "2,104,332"},
		{Short(212), "212"},
		{Short(999_999), "1.0M"},
		{Duration(0), "0 s"},
		{Duration(90 * time.Minute), "1.5 h"},
		{Duration(72 * time.Hour), "3 d"},
		{Duration(40400 * time.Millisecond), "40 s"},
		{Millis(4 * 60_000), "4 min"},
		{Millis(math.MaxInt64), "292M y"},
		{Percent(0), "0%"},
		{Percent(0.001), "<1%"},
		{Percent(0.999), "99%"},
		{Percent(1), "100%"},
		{Percent(math.NaN()), "-"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
