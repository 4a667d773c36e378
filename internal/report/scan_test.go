package report

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/text/encoding/unicode"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/namelist"
)

// listedRecords is a source of one batch.
type listedRecords []keyspace.Record

func (l listedRecords) Stream(_ context.Context, _ keyspace.Query, emit func(keyspace.Batch) error) error {
	return emit(keyspace.Batch{Records: l, Progress: keyspace.Progress{Examined: int64(len(l)), Fraction: keyspace.Some(0.5)}})
}

func awkwardRecords() (records listedRecords) {
	for i, name := range []keyspace.Name{
		"", " lead", "trail ", "a,b", `"q"`, "a;b", "line\r\nbreak", "\x00\xff", "\x1b[2J", "键😀", `back\x41`, "key", "<n>",
		"=1+1", "+1", "-1", "@SUM(A1)", "'x", "007", "1234567890123456", "1e5", "1.50", "2024-01-02", "true", "=a;=1+1;\"@b",
		keyspace.Name(strings.Repeat("\x01", 1<<20)),
	} {
		records = append(records, keyspace.Record{Name: name, DB: i % 3, Bytes: int64(i + 1)})
	}
	return records
}

func summaryOf(records listedRecords) *keyspace.Summary {
	tree := keyspace.NewTree(len(records))
	for i := range records {
		tree.Add(&records[i])
	}
	return tree.Summary(keyspace.Progress{Complete: true})
}

func TestCSVSelectsTheSameKeysAgain(t *testing.T) {
	t.Parallel()
	records := awkwardRecords()
	var file bytes.Buffer
	if _, err := ScanCSV(t.Context(), &file, records, keyspace.Query{}); err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(bytes.NewReader(file.Bytes())).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[14:] {
		if !strings.HasPrefix(row[2], `\x`) || strings.Contains(row[2], ";") {
			t.Errorf("a spreadsheet would run or rewrite %s", row[2])
		}
	}
	var names keyspace.NameSet
	if _, err := namelist.Read(&file, &names); err != nil || names.Len() != len(records) {
		t.Fatalf("read %d of %d names: %v", names.Len(), len(records), err)
	}
	for _, r := range records {
		if !names.Has(r.Key()) || names.Has(keyspace.Key{DB: r.DB + 1, Name: r.Name}) {
			t.Errorf("%s is not selected in db%d alone", r.Name.Brief(), r.DB)
		}
	}
}

func TestCSVLeavesUnknownCellsEmpty(t *testing.T) {
	t.Parallel()
	var file strings.Builder
	_, err := ScanCSV(t.Context(), &file, listedRecords{
		{Name: "42", Bytes: 50},
		{Name: "h", DB: 1, Bytes: 90, Type: keyspace.Hash, Encoding: "listpack", Elements: keyspace.Some[int64](2), Largest: keyspace.Some[int64](0), ExpiresAt: 1_700_000_000_123},
	}, keyspace.Query{})
	if want := "expiry\n0,,42,50,,,,\n1,hash,h,90,listpack,2,0,2023-11-14T22:13:20.123Z\n"; err != nil || !strings.HasSuffix(file.String(), want) {
		t.Errorf("got %q, %v", file.String(), err)
	}
}

func TestScanTextIsSafeToShow(t *testing.T) {
	t.Parallel()
	var text strings.Builder
	if err := ScanText(&text, summaryOf(awkwardRecords())); err != nil {
		t.Fatal(err)
	}
	if strings.ContainsAny(text.String(), "\x1b\r\x00\x01") || text.Len() > 5000 || !strings.Contains(text.String(), `\x1b[2J`) {
		t.Errorf("got %.5000q", text.String())
	}
}

func TestSavedScanReadsBack(t *testing.T) {
	t.Parallel()
	scan := NewScan(summaryOf(awkwardRecords()), keyspace.Query{DB: keyspace.Some(0)})
	var file strings.Builder
	if err := JSON(&file, scan); err != nil {
		t.Fatal(err)
	}
	clean := file.String()
	windows := "\r\n" + strings.ReplaceAll(clean, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	for i, saved := range []string{clean, "\ufeff" + windows, wide} {
		if back, err := ReadScan(bufio.NewReader(strings.NewReader(saved))); err != nil || !reflect.DeepEqual(back, scan) {
			t.Errorf("form %d reads back differently: %v", i, err)
		}
	}
	for saved, want := range map[string]string{
		clean[:200]: "cut short", clean + "{}": "one scan", `{"format": 2, "groups": 1}`: "format 2", "{}": "lacks", "{]": "damaged",
	} {
		if _, err := ReadScan(bufio.NewReader(strings.NewReader(saved))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", saved, err, want)
		}
	}
	if _, err := ReadScan(bufio.NewReader(strings.NewReader("REDIS0011"))); !errors.Is(err, ErrNotAScan) {
		t.Errorf("a dump gives %v", err)
	}
}

func TestBarDrawsOnlyOnATerminal(t *testing.T) {
	t.Setenv("TERM", "xterm")
	for _, c := range []struct {
		open func() (*os.File, *os.File, error)
		want string
	}{
		{pty.Open, "\rScanning [##########          ]  50%  1 key, 1 h left\x1b[K\r\x1b[K."},
		{os.Pipe, "."},
	} {
		screen, file, err := c.open()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = errors.Join(screen.Close(), file.Close()) })
		bar := NewBar(file, "Scanning")
		bar.started = time.Now().Add(-time.Hour)
		err = bar.Watch(listedRecords{{}}).Stream(t.Context(), keyspace.Query{}, func(keyspace.Batch) error { return nil })
		_, markErr := io.WriteString(file, ".")
		got, readErr := bufio.NewReader(screen).ReadString('.')
		if err := errors.Join(err, markErr, readErr); err != nil || got != c.want {
			t.Errorf("got %q, %v; want %q", got, err, c.want)
		}
	}
}
