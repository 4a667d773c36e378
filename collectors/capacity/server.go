package capacity

import (
	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/rdb"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/vitals"
)

// measurableMemory is the least use at which fragmentation says anything about a full server.
const measurableMemory = 64 << 20

// Server is what is known of the server to be sized.
type Server struct {
	Model *footprint.Model
	// Used is its used_memory now, summed over the primaries of a cluster.
	Used          keyspace.Maybe[int64]
	Fragmentation keyspace.Maybe[float64]
}

// OfDump describes the server that wrote a dump.
func OfDump(header rdb.Header) Server {
	return Server{Model: header.Model(), Used: header.UsedMemory}
}

// OfPrimaries describes a live server from a reading of each of its primaries, at least one.
// Fragmentation counts the allocator's waste and the freed pages that it keeps.
func OfPrimaries(readings []*server.Reading) Server {
	s := Server{Model: footprint.FromInfo(readings[0].Info), Used: keyspace.Some[int64](0)}
	var allocated, wasted int64
	for _, reading := range readings {
		memory := vitals.NewSample(reading).Memory
		s.Used.Value += memory.Counted()
		s.Used.Known = s.Used.Known && memory.Used.Known
		if memory.Wasted.Known {
			allocated += memory.Allocated.Value
			wasted += memory.Wasted.Value + memory.Purgeable.Value
		}
	}
	if allocated >= measurableMemory {
		s.Fragmentation = keyspace.Some(min(1+float64(wasted)/float64(allocated), maxFragmentation))
	}
	return s
}
