package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
)

const (
	scanFormat   = 1
	maxScanBytes = 256 << 20
)

// ErrNotAScan reports a file that is not JSON at all, and so may be a dump.
var ErrNotAScan = errors.New("not a saved scan")

// Scan is the result of a scan as JSON has it, and as diff reads it back.
type Scan struct {
	Format   int  `json:"format"`
	Complete bool `json:"complete"`
	// Estimated is about the counts, and Modelled about the sizes.
	Estimated bool  `json:"estimated"`
	Modelled  bool  `json:"sizes_estimated"`
	Examined  int64 `json:"examined"`
	// DB and Selection say what the scan was limited to, if it was.
	DB        keyspace.Maybe[int] `json:"only_db,omitzero"`
	Selection string              `json:"selection,omitempty"`
	keyspace.Tally
	Groups  []keyspace.Total `json:"groups"`
	Biggest []scannedKey     `json:"biggest"`
	Notes   []string         `json:"notes,omitempty"`
}

type scannedKey struct {
	DB       int                    `json:"db"`
	Key      keyspace.Name          `json:"key"`
	Type     keyspace.Maybe[string] `json:"type"`
	Encoding keyspace.Maybe[string] `json:"encoding"`
	Bytes    int64                  `json:"bytes"`
	Elements keyspace.Maybe[int64]  `json:"elements"`
	TTL      keyspace.Maybe[int64]  `json:"ttl_ms"`
	Node     string                 `json:"node,omitempty"`
}

// NewScan returns the result of a scan that ran with the query.
func NewScan(summary *keyspace.Summary, query keyspace.Query) Scan {
	scan := Scan{
		Format: scanFormat, Complete: summary.Progress.Complete, Estimated: countsEstimated(summary),
		Modelled: summary.Progress.Modelled, Examined: summary.Progress.Examined, DB: query.DB, Tally: summary.Tally,
		Groups: []keyspace.Total{}, Biggest: []scannedKey{}, Notes: scanNotes(summary),
	}
	if query.Selector != nil {
		scan.Selection = query.Selector.String()
	}
	for _, group := range summary.Groups {
		scan.Groups = append(scan.Groups, group.Total())
	}
	unlessEmpty := func(text string) keyspace.Maybe[string] {
		return keyspace.Maybe[string]{Value: keyspace.Spell(text), Known: text != ""}
	}
	for _, r := range summary.Biggest("") {
		scan.Biggest = append(scan.Biggest, scannedKey{
			DB: r.DB, Key: r.Name, Type: unlessEmpty(string(r.Type)), Encoding: unlessEmpty(r.Encoding), Bytes: r.Bytes,
			Elements: r.Elements, TTL: keyspace.Maybe[int64]{Value: r.TTL, Known: r.HasTTL()}, Node: r.Node,
		})
	}
	return scan
}

// ReadScan reads back the output of scan --json. With [ErrNotAScan], the file is left unread.
func ReadScan(file *bufio.Reader) (Scan, error) {
	head, err := file.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) {
		return Scan{}, err
	}
	if head, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), head); !bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) {
		return Scan{}, ErrNotAScan
	}
	var scan Scan
	decoder := json.NewDecoder(transform.NewReader(io.LimitReader(file, maxScanBytes), unicode.BOMOverride(transform.Nop)))
	err = decoder.Decode(&scan)
	switch {
	case scan.Format > scanFormat:
		return Scan{}, fmt.Errorf("the scan is in format %d, and this rdtop reads format %d", scan.Format, scanFormat)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return Scan{}, fmt.Errorf("the saved scan is cut short, or larger than %s", units.Bytes(maxScanBytes))
	case err != nil:
		return Scan{}, fmt.Errorf("the saved scan is damaged: %w", err)
	case scan.Format != scanFormat || scan.Groups == nil:
		return Scan{}, errors.New(`this JSON is not the output of scan --json: it lacks "format" or "groups"`)
	case decoder.More():
		return Scan{}, errors.New("there is more after the end of the saved scan; keep one scan in a file")
	}
	return scan, nil
}
