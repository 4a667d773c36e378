package report

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// csvColumns are those of redis-rdb-tools.
var csvColumns = []string{"database", "type", "key", "size_in_bytes", "encoding", "num_elements", "len_largest_element", "expiry"}

// ScanCSV writes a row for each key as the source yields it, and returns the last progress.
// If the source fails, the rows so far are still written.
func ScanCSV(ctx context.Context, w io.Writer, source keyspace.Source, query keyspace.Query) (keyspace.Progress, error) {
	var progress keyspace.Progress
	table := csv.NewWriter(w)
	if err := table.Write(csvColumns); err != nil {
		return progress, err
	}
	query.EveryDetail = true
	row := make([]string, 0, len(csvColumns))
	err := source.Stream(ctx, query, func(batch keyspace.Batch) error {
		progress = batch.Progress
		for i := range batch.Records {
			if err := table.Write(appendCSVRow(row, &batch.Records[i])); err != nil {
				return err
			}
		}
		return nil
	})
	if table.Flush(); table.Error() != nil {
		return progress, table.Error()
	}
	return progress, err
}

func appendCSVRow(row []string, r *keyspace.Record) []string {
	figure := func(n keyspace.Maybe[int64]) string {
		if !n.Known {
			return ""
		}
		return strconv.FormatInt(n.Value, 10)
	}
	expiry := ""
	if r.HasTTL() {
		expiry = time.UnixMilli(r.ExpiresAt).UTC().Format("2006-01-02T15:04:05.000Z07:00")
	}
	return append(row, strconv.Itoa(r.DB), textCell(string(r.Type)), textCell(string(r.Name)), strconv.FormatInt(r.Bytes, 10),
		textCell(r.Encoding), figure(r.Elements), figure(r.Largest), expiry)
}

// textCell spells text so that a spreadsheet neither runs it nor rewrites it.
func textCell(raw string) string {
	first := ""
	if raw != "" && (strings.ContainsAny(raw[:1], "=+-@' ") || isRewritten(raw)) {
		first, raw = fmt.Sprintf(`\x%02x`, raw[0]), raw[1:]
	}
	cell := first + keyspace.Spell(raw)
	if strings.Contains(cell, ";") {
		return innerFormula.ReplaceAllString(cell, `\x3b$1`)
	}
	return cell
}

// innerFormula finds what would start a formula where a spreadsheet splits rows at semicolons,
// as it does in much of Europe.
var innerFormula = regexp.MustCompile(`;([ "]*[-=+@])`)

// isRewritten reports whether a spreadsheet would read the text as a number, a date, a time or
// a truth value, and save it differently. A whole number of up to 15 digits comes back intact.
func isRewritten(raw string) bool {
	const digits, exactDigits = "0123456789", 15
	if !strings.ContainsAny(raw[:1], digits+".$(") {
		return strings.EqualFold(raw, "true") || strings.EqualFold(raw, "false")
	}
	if strings.Trim(raw, digits) == "" {
		return len(raw) > exactDigits || len(raw) > 1 && raw[0] == '0'
	}
	const numeric = digits + ".,:/-+%$() "
	rest := strings.TrimLeft(raw, numeric)
	return rest == "" || rest[0]|0x20 == 'e' && len(rest) > 1 && strings.TrimLeft(rest[1:], digits+"+-") == ""
}
