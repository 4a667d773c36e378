package report

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/rdtop/rdtop/collectors/capacity"
	"github.com/rdtop/rdtop/internal/units"
)

// Capacity writes a plan as a sum that can be followed line by line.
func Capacity(w io.Writer, p capacity.Plan) error {
	var text strings.Builder
	row := func(label, figure, format string, args ...any) {
		fmt.Fprintf(&text, "%-14s%13s   %s\n", label, figure, fmt.Sprintf(format, args...))
	}
	whole := func(n float64) string { return units.Count(int64(math.Round(n))) }
	size := units.Bytes
	fmt.Fprintf(&text, "Set maxmemory %dmb, and provision %s, for %s keys on %s.\n\n",
		p.MaxmemoryBytes>>20, size(p.HostBytes), units.Count(p.Keys), p.Model)

	row("Keys", units.Count(p.Keys), "%s a day x a TTL of %s", whole(p.PerDay), units.Duration(p.TTL))
	key, rest := p.Key, "value and overhead"
	sum := whole(key.NameBytes) + " name"
	if key.ValueBytes.Known {
		sum, rest = whole(key.ValueBytes.Value)+" value + "+sum, "overhead"
	}
	if key.RoundingBytes.Value > 0 {
		sum += " + " + whole(key.RoundingBytes.Value) + " size class"
	}
	// Numbers stored as numbers can take less than their digits, so the rest may be negative.
	left := key.Bytes - key.NameBytes - key.ValueBytes.Value - key.RoundingBytes.Value
	row("Each key", whole(key.Bytes)+" B", "%s + %s %s", sum, whole(left), rest)
	row("All keys", size(p.KeysBytes), "%s x %s B", units.Count(p.Keys), whole(key.Bytes))
	row("+ tables", size(p.TablesBytes), "of keys and of expiries")
	row("= dataset", size(p.DatasetBytes), "what the keys add to used_memory")
	if p.OtherBytes > 0 {
		row("+ the rest", size(p.OtherBytes), "all else that the server holds now")
	}
	row("+ headroom", size(p.HeadroomBytes), "%s, at least %s, for clients and resizing",
		units.Percent(capacity.HeadroomShare), size(capacity.MinHeadroom))
	row("= maxmemory", size(p.MaxmemoryBytes), "the limit to set")
	row(fmt.Sprintf("x %.2f", p.Fragmentation), size(p.ResidentBytes), "resident, with fragmentation")
	row("+ fork", size(p.ForkBytes), "%s of that is copied during a save (--fork-room)", units.Percent(p.ForkShare))
	row("= host memory", size(p.HostBytes), "besides the system and other programs")
	if len(p.Notes) > 0 {
		fmt.Fprintf(&text, "\n%s\n", ansi.Wordwrap(strings.Join(p.Notes, "\n"), 80, ""))
	}
	_, err := io.WriteString(w, text.String())
	return err
}
