//go:build linux

package faults

import (
	"slices"
	"strings"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// checkExit compares what a process said with what the job's files say.
func (r *round) checkExit(p *process, job result, f *fault) {
	want := exitPartial
	if job.State != "stopped" && job.Done+job.Gone == job.Planned {
		want = exitDone
	}
	switch code := p.wait(); {
	case code == exitBySignal && p.signalled:
	case code == exitPartial && f != nil && f.spoilsFiles:
	case code != want:
		r.t.Fatalf("exit %d, not %d", code, want)
	default:
		if said := r.resultOf(p); said.Done != job.Done || said.Remaining != job.Remaining {
			r.t.Errorf("rdtop said %+v, and recorded %+v", said, job)
		}
	}
}

// named returns the reasons that a job gives for the keys that it left.
func (r *round) named(job result) map[string]string {
	reasons, listed := map[string]string{}, 0
	for _, key := range job.Keys {
		if key.Outcome == "skipped" || key.Outcome == "failed" {
			reasons[string(keyspace.ParseName(key.Key))] = key.Reason
			listed++
		}
	}
	if listed != job.Skipped+job.Failed {
		r.t.Errorf("%d keys are named, of %d skipped and %d failed", listed, job.Skipped, job.Failed)
	}
	return reasons
}

// checkFinished checks a job that has run to its end: each key is handled, or named with a true reason.
func (r *round) checkFinished(job result) {
	m, named := r.model, r.named(job)
	m.lookAtAll()
	r.checkNoWorkingKeys()
	m.mu.Lock()
	defer m.mu.Unlock()
	var surelyDone, perhapsDone int
	for i, s := range m.source[:selectedKeys] {
		reason, left := named[s.name]
		handled, quiet := len(s.taken) > 0, s.quiet()
		if m.destination != nil {
			twin := m.destination[i]
			quiet = quiet && twin.quiet() && (m.task.replace || !twin.written[0].exists())
			if m.task.copy {
				handled = quiet && twin.now.carries(s.now)
			} else if handled && twin.quiet() && !twin.now.carries(s.taken[0]) {
				m.fail(twin, "the source lost %v, which did not arrive", s.taken[0])
			}
		}
		switch {
		case handled && !left:
			surelyDone++
		case quiet && !left:
			m.fail(s, "it was neither handled nor named")
		case quiet:
			r.seen.add(keysLeft, 1)
			r.seen.add(keysLeft+": "+reason, 1)
		case !left && (m.task.copy || s.reverted || slices.Contains(s.written, state{})):
			perhapsDone++
		}
	}
	r.seen.add(keysHandled, surelyDone)
	if job.Done < surelyDone || job.Done > surelyDone+perhapsDone {
		r.t.Errorf("%d keys are counted as done, but between %d and %d were", job.Done, surelyDone, surelyDone+perhapsDone)
	}
}

// checkUndone checks that each key is as it was, unless the writer has a say in it.
func (r *round) checkUndone(undo result) {
	m, named := r.model, r.named(undo)
	m.lookAtAll()
	// A key that was held, never saved, and whose name is taken, fails and waits for a prefix.
	if undo.Failed == 0 {
		r.checkNoWorkingKeys()
	}
	for _, s := range m.slots() {
		quiet := s.quiet() && (s.origin == nil || s.origin.quiet())
		switch {
		case s.now.hasGivenTTL():
			m.fail(s, "it still has the job's TTL")
		case quiet && s.written[0].exists() && !s.now.carries(s.written[0]):
			m.fail(s, "the undo did not put it back: %q", named[s.name])
		}
	}
}

// checkNothingLost checks that each value that rdtop took, and did not put back, is there under a prefix.
func (r *round) checkNothingLost() {
	m := r.model
	m.lookAtAll()
	r.checkNoWorkingKeys()
	saved := map[*side][]string{}
	for _, s := range r.sides {
		saved[s] = s.keys(r.t, savedPrefix+"*")
	}
	for _, s := range m.slots() {
		r.seen.add("acknowledged writes", len(s.written)-1)
		for _, taken := range s.taken {
			r.seen.add("values that needed --add-prefix", 1)
			if !slices.ContainsFunc(saved[s.side], func(name string) bool {
				return strings.HasPrefix(name, savedPrefix+s.name) && r.stateOf(s.side, name).carries(taken)
			}) {
				m.fail(s, "%v is lost", taken)
			}
		}
	}
}

func (r *round) stateOf(s *side, name string) state {
	found, _, err := s.touch(r.t.Context(), name, operation{verb: look})
	testserver.Check(r.t, err)
	return found
}

func (r *round) checkNoWorkingKeys() {
	r.t.Helper()
	if names := r.workingKeys(); len(names) > 0 {
		r.t.Errorf("working keys are left: %q", names)
	}
}
