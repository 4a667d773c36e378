package capacity

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
)

// What is assumed where nothing is given and nothing can be measured.
const (
	assumedNameLength    = 32
	assumedFragmentation = 1.4
)

// Request is what the user knows. A figure that is given wins over one that is measured.
type Request struct {
	Server Server
	// Group, if set, holds the real keys that the workload writes.
	Group *Group

	PerDay           keyspace.Maybe[int64]
	TTL              keyspace.Maybe[time.Duration]
	Size, NameLength keyspace.Maybe[int64]
	Fragmentation    keyspace.Maybe[float64]
	ForkShare        float64
}

// Plan fills the gaps in the request, and works out what the server needs.
func (r Request) Plan() (Plan, error) {
	w := Workload{Model: r.Server.Model, PerDay: float64(r.PerDay.Value), TTL: r.TTL.Value, ForkShare: r.ForkShare, Notes: []string{}}
	nameLength := r.NameLength.Value
	if r.Group != nil {
		if err := r.takeFromGroup(&w); err != nil {
			return Plan{}, err
		}
		nameLength = firstKnown(r.NameLength, int64(math.Round(w.Key.NameBytes)))
	} else if !r.NameLength.Known {
		nameLength = assumedNameLength
		w.notef("Names are assumed to be %d bytes long (--name-length).", nameLength)
	}
	if r.Size.Known {
		var err error
		if w.Key, err = stringKey(w.Model, nameLength, r.Size.Value); err != nil {
			return Plan{}, err
		}
	}
	if w.OtherBytes = r.Server.Used.Value; r.Group != nil {
		w.OtherBytes = max(w.OtherBytes-r.Group.usedNow, 0)
	}

	w.Fragmentation = firstKnown(cmp.Or(r.Fragmentation, r.Server.Fragmentation), assumedFragmentation)
	switch {
	case r.Fragmentation.Known:
	case r.Server.Fragmentation.Known:
		w.notef("Fragmentation is what the server's allocator shows now (--fragmentation).")
	default:
		w.notef("Fragmentation is assumed; it is measured only on a live server that holds %s or more (--fragmentation).", units.Bytes(measurableMemory))
	}
	return w.plan()
}

func (r Request) takeFromGroup(w *Workload) error {
	g := r.Group
	if w.Key = g.key(); !r.Size.Known {
		w.notef("Sizes are the averages of the group's %s keys.", units.Count(g.keys))
	}
	if !r.TTL.Known {
		ttl := g.ttl()
		if !ttl.Known {
			return errors.New("no key of that group has a TTL, so it grows without end: give --ttl to size it with one")
		}
		w.TTL = ttl.Value
		w.notef("The TTL is the time that the group's freshest keys have left (--ttl).")
	}
	if !r.PerDay.Known {
		lifetime := firstKnown(g.ttl(), w.TTL)
		w.PerDay = float64(g.keys) * day.Seconds() / lifetime.Seconds()
		w.notef("Keys per day assume that the group has stopped growing (--per-day).")
	}
	if g.withoutTTL > 0 {
		w.notef("Keys of the group without a TTL: %s. These figures hold only once every key gets one.", units.Count(g.withoutTTL))
	}
	return nil
}

func (w *Workload) notef(format string, args ...any) {
	w.Notes = append(w.Notes, fmt.Sprintf(format, args...))
}

func firstKnown[T any](figure keyspace.Maybe[T], otherwise T) T {
	if figure.Known {
		return figure.Value
	}
	return otherwise
}
