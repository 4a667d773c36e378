package actions

import (
	"fmt"
	"iter"
	"os"
	"strings"

	"github.com/gofrs/flock"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
)

// DefaultRate is the cap on a job, in keys a second, unless the user sets another.
const DefaultRate = 10_000

// Plan is a frozen list of keys, and what will be done to them. Making one changes nothing on
// any server. It holds files and locks until it is started or discarded.
type Plan struct {
	// Keys and Bytes are what is still to be done.
	Keys, Bytes int64
	// Examples are the biggest keys.
	Examples []keyspace.Record

	store    *Store
	manifest *manifest
	servers  Servers
	rate     int
	lines    []Line
	// casual is set for a few small keys that the user named.
	casual bool

	folder folder
	// resumed is set if the folder is already among the jobs.
	resumed bool
	locks   []*flock.Flock
	// parent is the job that an undo reverses.
	parent *manifest
	// reserve is the free disk space at which a job that saves values stops.
	reserve int64
	// runIDs are the server processes that the plan was made on.
	runIDs map[string]bool
}

// Line is one fact about a plan. Its text is spelt, and so safe to show.
type Line struct {
	Label, Text string
	Warning     bool
}

func (s *Store) newPlan(action Action, servers Servers, rate int) (*Plan, error) {
	id, draft, lock, err := s.draft()
	if err != nil {
		return nil, fmt.Errorf("making the job's folder: %w", err)
	}
	m := &manifest{Format: manifestFormat, Summary: Summary{ID: id, Action: action, State: Planned, Server: servers.Source.Target.String()}}
	return &Plan{store: s, manifest: m, servers: servers, rate: rate, folder: draft, locks: []*flock.Flock{lock}, runIDs: servers.runIDs()}, nil
}

func (p *Plan) say(label, format string, args ...any) {
	p.lines = append(p.lines, Line{Label: label, Text: fmt.Sprintf(format, args...)})
}

func (p *Plan) warn(format string, args ...any) {
	p.lines = append(p.lines, Line{Label: "Warning", Text: fmt.Sprintf(format, args...), Warning: true})
}

// Action returns what the plan does.
func (p *Plan) Action() Action { return p.manifest.Action }

// Summary returns the job as it stands before the plan is started. A new one has no ID yet.
func (p *Plan) Summary() Summary {
	summary := p.manifest.Summary
	if !p.resumed {
		summary.ID = ""
	}
	return summary
}

func (p *Plan) verb() string {
	switch m := p.manifest; {
	case p.resumed:
		return "resume"
	case m.Copy:
		return "copy"
	case m.Action == Remedy:
		return remedyVerbs[m.Fix.Kind]
	}
	return string(p.manifest.Action)
}

// Headline says in a few words what starting the plan does.
func (p *Plan) Headline() string {
	m, verb := p.manifest, strings.ToUpper(p.verb())
	keys := fmt.Sprintf("%s, about %s", countOf(p.Keys, "key"), units.Bytes(p.Bytes))
	switch {
	case m.Action == Remedy:
		return verb + " " + m.What
	case m.Fix != nil:
		return fmt.Sprintf("%s job %s", verb, m.Undoes)
	case p.resumed:
		return fmt.Sprintf("%s %s %s: %s", verb, m.Action, m.ID, keys)
	case m.Action == Undo:
		return fmt.Sprintf("%s %s %s: %s", verb, p.parent.Action, m.Undoes, keys)
	}
	return verb + " " + keys
}

// Lines returns the facts to show before asking for confirmation. The examples belong after
// the line labelled [KeysLabel].
func (p *Plan) Lines() []Line { return p.lines }

// KeysLabel is the label of the line that describes the selection.
const KeysLabel = "Keys"

// Confirmation returns what the user must type to start the plan.
func (p *Plan) Confirmation() string {
	switch {
	case p.casual:
		return "y"
	case p.manifest.Fix != nil:
		return p.verb()
	}
	return fmt.Sprintf("%s %d", p.verb(), p.Keys)
}

// Confirms reports whether typed is the confirmation, however its words and count are spaced.
func (p *Plan) Confirms(typed string) bool {
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(typed, ",", "")))
	return strings.Join(words, " ") == p.Confirmation()
}

// Entries yields every key of the plan. For a resumed job that includes those already handled.
func (p *Plan) Entries() iter.Seq2[journal.Entry, error] {
	return journal.Entries(p.folder.path(planFile))
}

// Discard gives up a plan. After Start, or a second time, it does nothing.
func (p *Plan) Discard() {
	if p.locks != nil && !p.resumed {
		_ = os.RemoveAll(string(p.folder))
	}
	release(p.locks)
	p.locks = nil
}

// finish returns the plan, or discards it if making it failed.
func (p *Plan) finish(err error) (*Plan, error) {
	if err != nil {
		p.Discard()
		return nil, err
	}
	return p, nil
}

func release(locks []*flock.Flock) {
	for _, lock := range locks {
		_ = lock.Close()
	}
}

func countOf(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return units.Count(n) + " " + noun
}
