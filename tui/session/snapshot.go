package session

import (
	"slices"
	"time"

	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/collectors/survey"
	"github.com/rdtop/rdtop/collectors/vitals"
)

// Snapshot is the session at one moment.
type Snapshot struct {
	// Trouble says why there is no connection yet.
	Trouble string
	// Vitals is nil until there is a connection, and Keys until there is a source.
	Vitals *vitals.Snapshot
	Keys   *survey.Snapshot
	// Compared is set if the rows of Keys carry their change since an earlier scan.
	Compared   bool
	ScanPaused bool
	ScanRate   int
	// ScanWaiting says why the scan is not advancing.
	ScanWaiting string
	// Doctor and History are never nil.
	Doctor  *doctor.Snapshot
	History *History
	// Job is the latest one that this session started, or nil.
	Job *Job
}

var unexamined = &doctor.Snapshot{}

// Snapshot returns what is known now. It can take some milliseconds while a scan runs.
func (s *Session) Snapshot() Snapshot {
	s.mu.Lock()
	snapshot := Snapshot{Trouble: s.trouble, History: s.history, Doctor: unexamined, ScanPaused: s.throttle.Paused(), ScanRate: s.throttle.Rate()}
	if s.doctor != nil {
		snapshot.Doctor = s.doctor.Snapshot()
	}
	monitor, scan, job := s.monitor, s.scan, s.job
	s.mu.Unlock()
	if monitor != nil {
		snapshot.Vitals = monitor.Snapshot()
	}
	if scan != nil {
		snapshot.Keys, snapshot.ScanWaiting = scan.snapshot()
		snapshot.Compared = scan.earlier != nil
	}
	if job != nil {
		snapshot.Job = job.snapshot()
	}
	return snapshot
}

// Outdates reports whether the snapshot is worth drawing in place of an earlier one. The doctor
// reports once a second, as the monitor does, so the same findings wait for the next poll.
func (s Snapshot) Outdates(shown Snapshot) bool {
	if s.Vitals != nil && shown.Vitals != nil && polled(s.Vitals).Equal(polled(shown.Vitals)) && s.Vitals.Total.State == shown.Vitals.Total.State {
		s.Vitals = shown.Vitals
		if slices.EqualFunc(s.Doctor.Findings, shown.Doctor.Findings, func(a, b doctor.Finding) bool { return a.ID() == b.ID() }) {
			s.Doctor = shown.Doctor
		}
	}
	return s != shown
}

func polled(v *vitals.Snapshot) (at time.Time) {
	if history := v.Total.History; len(history) > 0 {
		at = history[len(history)-1].At
	}
	return at
}
