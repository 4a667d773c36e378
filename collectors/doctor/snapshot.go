package doctor

import (
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/vitals"
)

// Snapshot is what the doctor knows at one moment. It does not change.
type Snapshot struct {
	// At is zero until the first examination.
	At time.Time
	// Findings holds now, worst first. History has passed, latest first.
	Findings, History []Finding
	Unchecked         []Unchecked
	// Basis says what the findings rest on, such as the size of the sample.
	Basis []string

	// Clients has the largest buffers first, and Hosts the most connections.
	Clients []Client
	Hosts   []Host
	// SlowLog has the latest entry first.
	SlowLog  []SlowCommand
	Replicas []Replica
	// ClientsMissing and SlowLogMissing say why that list could not be read, if it could not.
	ClientsMissing, SlowLogMissing string
}

// Replica is a replica of one node.
type Replica struct {
	Node string
	vitals.Replica
}

// Cleaned is a job that left none of its selector's keys without a TTL, and was not undone.
// The regrowth rule watches those keys.
type Cleaned struct {
	Selector keyspace.Selector
	DB       keyspace.Maybe[int]
	// At is when the job ended.
	At time.Time
}
