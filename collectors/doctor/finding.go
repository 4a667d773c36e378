// Package doctor names the cause of a memory incident. It gathers evidence cheaply, and hands
// it to rules, which are pure functions from evidence to findings.
package doctor

import (
	"fmt"
	"slices"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// Rule names a kind of incident. Scripts rely on these names.
type Rule string

// The rules.
const (
	ClientBuffers  Rule = "client-buffers"
	ScriptCache    Rule = "script-cache"
	NoTTLClog      Rule = "no-ttl-clog"
	Persistence    Rule = "persistence"
	WritesRefused  Rule = "writes-refused"
	Swapping       Rule = "swapping"
	QueueBacklog   Rule = "queue-backlog"
	BigKey         Rule = "big-key"
	CacheTooSmall  Rule = "cache-too-small"
	Connections    Rule = "connections"
	Replication    Rule = "replication"
	Fragmentation  Rule = "fragmentation"
	Purgeable      Rule = "purgeable"
	Regrowth       Rule = "regrowth"
	WillFill       Rule = "will-fill"
	NoLimit        Rule = "no-limit"
	ForkRisk       Rule = "fork-risk"
	StuckLock      Rule = "stuck-lock"
	EvictableLocks Rule = "evictable-locks"
	ExpiryStorm    Rule = "expiry-storm"
	OddTTL         Rule = "odd-ttl"
	SmallStrings   Rule = "small-strings"
	Encoding       Rule = "encoding"
)

// Severity orders findings: a greater one is worse.
type Severity int

// The severities.
const (
	// Note is advice; nothing is wrong now.
	Note Severity = iota
	// Warning will hurt if it is left.
	Warning
	// Critical hurts the application now.
	Critical
)

var severityNames = []string{"note", "warning", "critical"}

func (s Severity) String() string { return severityNames[s] }

// MarshalText implements [encoding.TextMarshaler].
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Severity) UnmarshalText(text []byte) error {
	at := slices.Index(severityNames, string(text))
	if at < 0 {
		return fmt.Errorf("%q is not a severity: use note, warning or critical", text)
	}
	*s = Severity(at)
	return nil
}

// Finding is one thing that is wrong. All its text is spelt, and so safe to show.
type Finding struct {
	Rule     Rule     `json:"rule"`
	Severity Severity `json:"severity"`
	// Summary is one plain sentence, and Evidence the numbers behind it.
	Summary  string   `json:"summary"`
	Evidence []string `json:"evidence"`
	Remedy   string   `json:"remedy"`
	// Commands are shell lines that carry out the remedy. They hold no password.
	Commands []string `json:"commands,omitempty"`
	// Saving is the bytes that the remedy should free, for rules that estimate it.
	Saving int64 `json:"saving_bytes,omitempty"`
	// Node is the address of the cluster node concerned, or empty for the whole target.
	Node string `json:"node,omitempty"`

	// Selector picks the keys concerned, if any are.
	Selector *keyspace.Selector `json:"-"`
	// View is the evidence to open where no keys are concerned, and Clients the ones to show there.
	View    View     `json:"-"`
	Clients []Client `json:"-"`
	// Fix is set where rdtop can apply the remedy itself.
	Fix *Fix `json:"-"`

	// FirstSeen and LastSeen bound the time for which the finding has held.
	FirstSeen time.Time `json:"first_seen,omitzero"`
	LastSeen  time.Time `json:"last_seen,omitzero"`
}

// ID is the same for a finding from one snapshot to the next, while its figures change.
func (f *Finding) ID() string { return string(f.Rule) + " " + f.Node }

// View is a list of evidence in a [Snapshot].
type View string

// The views that a finding can point to.
const (
	ClientsView  View = "clients"
	HostsView    View = "hosts"
	ReplicasView View = "replicas"
)

// FixKind is a remedy that rdtop can apply.
type FixKind string

// The kinds of fix.
const (
	// Purge is MEMORY PURGE.
	Purge FixKind = "purge"
	// Defrag is CONFIG SET of each of the fix's settings, in order.
	Defrag FixKind = "defrag"
	// KillClient is CLIENT KILL of the fix's client, by both its id and its address.
	KillClient FixKind = "kill-client"
)

// Fix is a remedy for package actions to apply.
type Fix struct {
	Kind FixKind `json:"kind"`
	// Node is the address of the node, as in [server.Node], in a cluster or not.
	Node     string    `json:"node"`
	Settings []Setting `json:"settings,omitempty"`
	Client   Client    `json:"client,omitzero"`
}

// Setting is a parameter of CONFIG SET with its value.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Unchecked is a rule that could not be settled, for want of a full scan or of a command.
type Unchecked struct {
	Rule Rule   `json:"rule"`
	Why  string `json:"why"`
}
