package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
)

// listedGroups is how many groups the text of a scan or a diff names. JSON has them all.
const listedGroups = 40

// ScanText writes the totals, the largest groups and the biggest keys, for people.
func ScanText(w io.Writer, summary *keyspace.Summary) error {
	sections := []string{scanTotals(summary)}
	if summary.Keys > 0 {
		sections = append(sections, GroupTable(summary, listedGroups))
	}
	if biggest := summary.Biggest(""); len(biggest) > 0 {
		sections = append(sections, biggestTable(biggest))
	}
	if notes := scanNotes(summary); len(notes) > 0 {
		sections = append(sections, strings.Join(notes, "\n")+"\n")
	}
	_, err := io.WriteString(w, strings.Join(sections, "\n"))
	return err
}

// countsEstimated is false for a result that was cut short: its totals are plain sums.
func countsEstimated(summary *keyspace.Summary) bool {
	return summary.Estimated() && (!summary.Progress.CutShort || summary.Progress.MayRepeat)
}

// estimateMarks returns what to put before a count and before a size.
func estimateMarks(summary *keyspace.Summary) (count, size string) {
	if countsEstimated(summary) {
		return "~", "~"
	}
	if summary.Progress.Modelled {
		return "", "~"
	}
	return "", ""
}

func keyCount(n int64) string {
	if n == 1 {
		return "1 key"
	}
	return units.Count(n) + " keys"
}

func scanTotals(summary *keyspace.Summary) string {
	if summary.Keys == 0 && summary.Progress.Examined > 0 {
		return "No keys match, of " + units.Count(summary.Progress.Examined) + " examined.\n"
	}
	if summary.Keys == 0 {
		return "No keys found.\n"
	}
	count, size := estimateMarks(summary)
	return fmt.Sprintf("%s, %s. Without a TTL: %s, %s (%s of the bytes).\n",
		count+keyCount(summary.Keys), size+units.Bytes(summary.Bytes),
		count+keyCount(summary.NoTTLKeys), size+units.Bytes(summary.NoTTLBytes), units.Percent(summary.NoTTLShare()))
}

// GroupTable lays out the largest groups, and sums up the others in a last line.
func GroupTable(summary *keyspace.Summary, limit int) string {
	count, size := estimateMarks(summary)
	line := func(t keyspace.Tally, db, name string) []string {
		share := units.Percent(float64(t.Bytes) / float64(summary.Bytes))
		return []string{size + units.Bytes(t.Bytes), share, count + units.Count(t.Keys), units.Percent(t.NoTTLShare()), db, name}
	}
	rows, rest := [][]string{{"SIZE", "SHARE", "KEYS", "NO TTL", "DB", "GROUP"}}, summary.Tally
	for _, group := range summary.Groups[:min(limit, len(summary.Groups))] {
		rows, rest = append(rows, line(group.Tally, fmt.Sprint(group.DB), group.String())), rest.Minus(group.Tally)
	}
	if more := len(summary.Groups) - limit; more > 0 {
		rows = append(rows, line(rest, "", fmt.Sprintf("(%s more; scan --json lists every group)", units.Count(int64(more)))))
	}
	return figureTable(rows)
}

func biggestTable(records []keyspace.Record) string {
	const unknown = "?"
	rows := [][]string{{"SIZE", "TYPE", "ELEMENTS", "TTL", "DB", "BIGGEST KEYS"}}
	for _, r := range records {
		elements, ttl := unknown, "none"
		if r.Elements.Known {
			elements = units.Count(r.Elements.Value)
		}
		if r.HasTTL() && r.TTL <= 0 {
			ttl = "expired"
		} else if r.HasTTL() {
			ttl = units.Millis(r.TTL)
		}
		rows = append(rows, []string{
			units.Bytes(r.Bytes), cmp.Or(keyspace.Spell(string(r.Type)), unknown), elements, ttl, fmt.Sprint(r.DB), r.Name.Brief(),
		})
	}
	return figureTable(rows)
}

// scanNotes says, a sentence each, how far the figures can be trusted.
func scanNotes(summary *keyspace.Summary) []string {
	var notes []string
	progress := summary.Progress
	if progress.CutShort {
		notes = append(notes, "This is a partial result: it covers only the "+keyCount(progress.Examined)+" that could be read.")
	} else if !progress.Complete && !progress.Restarted {
		notes = append(notes, "Not every key was read: totals are estimated from "+keyCount(progress.Examined)+", and a rare giant may be missing.")
	}
	if progress.Modelled {
		notes = append(notes, "Sizes are estimates, not the server's own figures.")
	}
	if slices.ContainsFunc(summary.Groups, func(r keyspace.Row) bool { return r.Kind == keyspace.OverflowRow }) {
		notes = append(notes, "There are too many groups to keep apart; (other groups) gathers the rest. Narrow the scan with --prefix.")
	}
	for _, note := range progress.Notes {
		notes = append(notes, keyspace.ParseName(note).String())
	}
	return notes
}
