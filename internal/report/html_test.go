package report

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/survey"
	"github.com/rdtop/rdtop/collectors/vitals"
)

const hostileMarkup = `</script><img src=x onerror="document.title='hacked'"><!--`

type pageRecords []keyspace.Record

func (records pageRecords) Stream(_ context.Context, _ keyspace.Query, emit func(keyspace.Batch) error) error {
	return emit(keyspace.Batch{Records: records, Progress: keyspace.Progress{Examined: int64(len(records)), Complete: true}})
}

func (records pageRecords) survey(t *testing.T) *survey.Snapshot {
	t.Helper()
	keys := survey.New(records, survey.Options{Top: 20})
	if err := keys.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	return keys.Snapshot()
}

// sampleIncident is 100 seconds of a clogged cache. The server is silent for seconds 20 to 29,
// and a job runs from second 50 to 75.
func sampleIncident(t *testing.T) Incident {
	t.Helper()
	second := func(n int) time.Time { return time.Date(2100, 1, 2, 3, 0, n, 0, time.UTC) }
	records := pageRecords{{Name: hostileMarkup, Bytes: 900_000, Type: hostileMarkup}, {Name: keyspace.Name("\x1b[2J" + strings.Repeat("x", 1<<20)), Bytes: 1 << 20}}
	for n := range 1000 {
		records = append(records,
			keyspace.Record{Name: keyspace.Name(fmt.Sprint("legacy:report:", n)), Bytes: 4000},
			keyspace.Record{Name: keyspace.Name(fmt.Sprint("legacy:export:", n)), Bytes: 1000},
			keyspace.Record{Name: keyspace.Name(fmt.Sprint("session:", n)), Bytes: 2000, ExpiresAt: 1, TTL: 60_000})
	}
	info := server.Info{"redis_version": "7.4.7", "used_memory": "12000000", "maxmemory": "16000000", "maxmemory_policy": hostileMarkup}
	total := vitals.Status{Sample: vitals.NewSample(&server.Reading{Info: info})}
	for n := range 101 {
		point := vitals.Point{At: second(n)}
		if n < 20 || n >= 30 {
			point.Used, point.Limit = keyspace.Some(int64(16e6-min(max(n-50, 0), 25)*160_000)), keyspace.Some[int64](16e6)
			point.Evictions, point.HitRate = keyspace.Some(float64(max(50-n, 0)*20)), keyspace.Some(0.34+float64(max(n-50, 0))/100)
		}
		total.History = append(total.History, point)
	}
	finding := doctor.Finding{
		Rule: doctor.NoTTLClog, Severity: doctor.Critical, Summary: "Most are " + hostileMarkup, Evidence: []string{hostileMarkup},
		Remedy: "Delete them.", Commands: []string{hostileMarkup}, FirstSeen: second(1), LastSeen: second(60),
	}
	return Incident{
		Target: "cache-3:6379", Vitals: &vitals.Snapshot{Total: total}, Keys: records.survey(t),
		Doctor: &doctor.Snapshot{At: second(100), History: []doctor.Finding{finding}},
		Jobs: []actions.Summary{
			{ID: "0102-7f3a", Action: actions.Delete, State: actions.Done, What: hostileMarkup, Started: second(50), Ended: second(75), Counts: journal.Counts{Planned: 1234, Done: 1234}},
			{ID: "0101-0001", Action: actions.Expire, State: actions.Stopped, Cause: "the disk is full", Started: second(-900), Ended: second(-800)},
		},
	}
}

func savedPage(t *testing.T, incident Incident) (path, page string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "incident.html")
	if err := SavePostMortem(path, incident); err != nil {
		t.Fatal(err)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, string(text)
}

func TestPostMortemTellsTheIncident(t *testing.T) {
	t.Parallel()
	path, page := savedPage(t, sampleIncident(t))
	for _, want := range []string{
		"cache-3:6379", "Redis 7.4.7", "No warning holds now. Earlier: Most are", "highest 1.0k/s", "lowest 34%",
		"3,002 keys", "legacy:report:<n>", `\x1b[2Jxxx`, "with 1,234 of 1,234 done", "the disk is full", "A job has changed keys since",
		`<rect class="span" x="50.00%" width="25.00%"`,
	} {
		if !strings.Contains(html.UnescapeString(page), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if marks := strings.Count(page, `<text class="span`); marks != 1 {
		t.Errorf("%d jobs are marked on the timeline, which only one overlaps", marks)
	}
	if line := regexp.MustCompile(`class="line" d="([^"]*)"`).FindStringSubmatch(page)[1]; strings.Count(line, "M") != 2 {
		t.Errorf("the line does not break where the server was silent: %s", line)
	}
	if found := regexp.MustCompile(`<img|<!--|\x1b|ZgotmplZ|https?:|NaN`).FindString(page); found != "" || len(page) > 200_000 {
		t.Errorf("the page is %d bytes, and holds %q", len(page), found)
	}
	if file, err := os.Stat(path); err != nil || file.Mode().Perm() != 0o600 {
		t.Errorf("others can read the page, or %v", err)
	}
}

func TestPostMortemLeavesOutWhatIsUnknown(t *testing.T) {
	t.Parallel()
	silent := &vitals.Snapshot{Total: vitals.Status{State: server.Stalled, Sample: vitals.NewSample(&server.Reading{})}}
	for _, incident := range []Incident{{}, {Vitals: silent, Doctor: &doctor.Snapshot{}, Keys: pageRecords{}.survey(t)}} {
		_, page := savedPage(t, incident)
		if found := regexp.MustCompile(`No warning|<figure|id="explorer"|NaN|<dd>0 B`).FindString(page); found != "" {
			t.Errorf("the page holds %q", found)
		}
	}
}

func TestPictureIsBoundedAndAddsUp(t *testing.T) {
	t.Parallel()
	var records pageRecords
	for n := range 20_000 {
		name := fmt.Sprintf("app%c:%cpart:%cword:%d", 'g'+n%20, 'g'+n/20%20, 'g'+n/400%5, n)
		records = append(records, keyspace.Record{Name: keyspace.Name(name), DB: n % 3, Bytes: int64(50 + n%97)})
	}
	keys := records.survey(t)
	_, page := savedPage(t, Incident{Keys: keys})
	var root pageTile
	if err := json.Unmarshal([]byte(regexp.MustCompile(`id="tiles"[^>]*>(.*)</script>`).FindStringSubmatch(page)[1]), &root); err != nil {
		t.Fatal(err)
	}
	tiles := []*pageTile{&root}
	for i := 0; i < len(tiles); i++ {
		var sum int64
		for _, child := range tiles[i].Children {
			sum, tiles = sum+child.Bytes, append(tiles, child)
		}
		if sum != 0 && sum != tiles[i].Bytes {
			t.Errorf("%s has %d bytes, and its children %d", tiles[i].Name, tiles[i].Bytes, sum)
		}
	}
	if root.Bytes != keys.Bytes || len(tiles) < 100 || len(tiles) > pageTiles+pageLevelTiles+1 {
		t.Errorf("%d tiles show %d of %d bytes", len(tiles), root.Bytes, keys.Bytes)
	}
}
