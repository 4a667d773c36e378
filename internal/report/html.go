package report

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // for the page's template, style and script
	"encoding/base64"
	"fmt"
	"html/template"
	"os"
	"slices"
	"time"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/rdb"
	"github.com/rdtop/rdtop/collectors/survey"
	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/units"
)

var (
	//go:embed html.tmpl
	pageSource string
	//go:embed html.css
	pageStyle string
	//go:embed html.js
	pageScript string
)

// The most rows of each table on the page.
const (
	pageGroups = 15
	// PageBiggest is how many of the biggest keys a survey should rank for it.
	PageBiggest = 20
	pageJobs    = 50
)

// Incident is what a post-mortem is made from. A part that is nil is left off the page.
type Incident struct {
	// Target names the server or the dump, spelt, and without a password.
	Target string
	Vitals *vitals.Snapshot
	Dump   *rdb.Header
	Doctor *doctor.Snapshot
	Keys   *survey.Snapshot
	// Jobs are those of this server, newest first.
	Jobs []actions.Summary
}

// SavePostMortem writes one page that needs no network, and holds names but no values. Only its
// owner can read a file that it creates.
func SavePostMortem(path string, incident Incident) error {
	page, err := template.New("post-mortem").Funcs(pageFunctions).Parse(pageSource)
	if err != nil {
		return err
	}
	var html bytes.Buffer
	if err := page.Execute(&html, pageOf(incident)); err != nil {
		return err
	}
	return os.WriteFile(path, html.Bytes(), 0o600)
}

var pageFunctions = template.FuncMap{
	"bytes": units.Bytes, "count": units.Count, "percent": units.Percent, "millis": units.Millis, "spell": pageName,
	"moment":  func(at time.Time) string { return at.UTC().Format(time.DateTime) },
	"between": func(from, to time.Time) string { return units.Duration(to.Sub(from)) },
	"share":   func(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) },
	"width":   func(part, whole int64) string { return pagePercent(float64(part) / float64(max(whole, 1))) },
}

// pagePercent is a position or a length in a drawing.
func pagePercent(share float64) string { return fmt.Sprintf("%.2f%%", 100*min(max(share, 0), 1)) }

// pageName cuts a spelt name short, since one can be a megabyte long.
func pageName(name fmt.Stringer) string {
	const longest = 300
	switch spelt := []rune(name.String()); {
	case len(spelt) == 0:
		return "(the empty name)"
	case len(spelt) > longest:
		return string(spelt[:longest]) + "…"
	default:
		return string(spelt)
	}
}

// postMortem is what the template reads.
type postMortem struct {
	Incident
	Written time.Time
	Policy  string
	Style   template.CSS
	Script  template.JS

	Figures  []pageFigure
	Holders  []pageHolder
	Timeline *pageTimeline
	Events   []pageEvent
	Picture  *pageTile
	Groups   []keyspace.Row
	Biggest  []keyspace.Record
	// About is "~" if the figures of keys are estimates.
	About        string
	ManyDBs      bool
	OmittedJobs  int
	HasDiagnosis bool
	// ScanPredatesJob is set if a job has changed keys since the scan began.
	ScanPredatesJob bool
}

func pageOf(incident Incident) *postMortem {
	digest := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	page := &postMortem{
		Incident: incident, Written: time.Now(), Style: template.CSS(pageStyle), Script: template.JS(pageScript),
		Policy:      "default-src 'none'; base-uri 'none'; form-action 'none'; style-src " + digest(pageStyle) + "; script-src " + digest(pageScript),
		OmittedJobs: max(len(incident.Jobs)-pageJobs, 0), HasDiagnosis: incident.Doctor != nil && !incident.Doctor.At.IsZero(),
	}
	page.Jobs = page.Jobs[:len(page.Jobs)-page.OmittedJobs]
	if keys := incident.Keys; keys != nil {
		if keys.Estimated() {
			page.About = "~"
		}
		biggest := keys.Biggest("")
		page.Groups, page.Biggest = keys.Groups[:min(len(keys.Groups), pageGroups)], biggest[:min(len(biggest), PageBiggest)]
		page.ManyDBs = slices.ContainsFunc(keys.Groups, func(row keyspace.Row) bool { return row.DB != 0 })
		page.ScanPredatesJob = slices.ContainsFunc(page.Jobs, func(job actions.Summary) bool {
			return job.Action != actions.Remedy && job.Done > 0 && (job.Ended.IsZero() || job.Ended.After(keys.Started))
		})
		page.Picture = page.picture()
	}
	if incident.Vitals != nil {
		page.Timeline, page.Holders = pageTimelineOf(incident.Vitals.Total.History, page.Jobs), page.holders()
	}
	page.Figures, page.Events = page.figures(), page.events()
	return page
}
