package vitals

import (
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

const (
	// NotableWaste is the least waste worth a word. An empty server has a high ratio and wastes nothing.
	NotableWaste = 32 << 20
	highRatio    = 1.4
)

// Memory is the memory section of INFO, in bytes.
type Memory struct {
	Used, Resident, Host Figure
	// Max is maxmemory: a known zero where there is no limit.
	Max Figure
	// Exempt is the part of Used that does not count toward Max: replica and AOF buffers.
	Exempt int64

	// Startup, Clients, Scripts and Replication are parts of Used. Replication includes the AOF buffer.
	Startup, Clients, Scripts, Replication Figure
	// ScriptEngine is Lua's heap, which only newer servers count in Used.
	ScriptEngine Figure

	// Wasted is lost between live allocations; only a defrag or a restart wins it back.
	// Purgeable is freed, but still resident.
	Allocated, Wasted, Purgeable Figure
	Allocator                    string
	Defragging                   bool
	// LazyFreePending counts the values that wait to be freed in the background.
	LazyFreePending int64
}

func memoryOf(info server.Info) Memory {
	replication := figure(info, "mem_replication_backlog")
	replication.Value += figure(info, "mem_clients_slaves").Value + figure(info, "mem_aof_buffer").Value
	return Memory{
		Used: figure(info, "used_memory"), Resident: figure(info, "used_memory_rss"), Host: figure(info, "total_system_memory"),
		Max: figure(info, "maxmemory"), Exempt: figure(info, "mem_not_counted_for_evict").Value,
		Startup: figure(info, "used_memory_startup"), Clients: figure(info, "mem_clients_normal"),
		Scripts: figure(info, "used_memory_scripts"), ScriptEngine: figure(info, "used_memory_lua"), Replication: replication,
		Allocated: figure(info, "allocator_allocated"), Wasted: figure(info, "allocator_frag_bytes"),
		Purgeable: figure(info, "allocator_rss_bytes"), Allocator: keyspace.Spell(info["mem_allocator"]),
		Defragging:      figure(info, "active_defrag_running").Value > 0,
		LazyFreePending: figure(info, "lazyfree_pending_objects").Value,
	}
}

// Limited reports whether maxmemory is set.
func (m Memory) Limited() bool { return m.Max.Value > 0 }

// Limit returns maxmemory, or the host's memory where there is none.
func (m Memory) Limit() Figure {
	switch {
	case m.Limited():
		return m.Max
	case m.Host.Value > 0:
		return m.Host
	}
	return Figure{}
}

// Counted returns the bytes that count toward the limit.
func (m Memory) Counted() int64 {
	if m.Limited() {
		return max(0, m.Used.Value-m.Exempt)
	}
	return m.Used.Value
}

// Pressure returns the share of the limit that is in use. It can pass 1.
func (m Memory) Pressure() keyspace.Maybe[float64] {
	limit := m.Limit()
	if !limit.Known || !m.Used.Known {
		return keyspace.Maybe[float64]{}
	}
	return keyspace.Some(float64(m.Counted()) / float64(limit.Value))
}

// Fragmentation returns the allocator's ratio, which unlike mem_fragmentation_ratio leaves out
// the program's own pages.
func (m Memory) Fragmentation() keyspace.Maybe[float64] {
	if m.Allocated.Value == 0 || !m.Wasted.Known {
		return keyspace.Maybe[float64]{}
	}
	return keyspace.Some(1 + float64(m.Wasted.Value)/float64(m.Allocated.Value))
}

// Fragmented reports whether both the ratio and the bytes wasted are high.
func (m Memory) Fragmented() bool {
	return m.Fragmentation().Value > highRatio && m.Wasted.Value > NotableWaste
}

// Data returns what is left of Used for keys and their tables.
func (m Memory) Data() int64 {
	return max(0, m.Used.Value-m.Startup.Value-m.Clients.Value-m.Scripts.Value-m.Replication.Value)
}

// Holders divides used memory among what holds it.
type Holders struct {
	// Keys is NoTTL plus WithTTL once a scan has told them apart.
	Keys                          int64
	NoTTL, WithTTL                Figure
	Clients, Scripts, Replication Figure
	// Other is the rest: the empty server, the key tables, and what MEMORY USAGE leaves out.
	Other int64
}

// Holders takes the bytes that a scan found, in all and without a TTL; both are 0 before a scan.
// A scan that found more than the server now holds is scaled down.
func (m Memory) Holders(scanned, scannedNoTTL int64) Holders {
	h := Holders{Keys: m.Data(), Clients: m.Clients, Scripts: m.Scripts, Replication: m.Replication}
	if scanned > 0 {
		if m.Used.Known {
			h.Keys = min(h.Keys, scanned)
		} else {
			h.Keys = scanned
		}
		h.NoTTL = keyspace.Some(min(h.Keys, int64(float64(scannedNoTTL)*(float64(h.Keys)/float64(scanned)))))
		h.WithTTL = keyspace.Some(h.Keys - h.NoTTL.Value)
	}
	h.Other = max(0, m.Used.Value-h.Keys-m.Clients.Value-m.Scripts.Value-m.Replication.Value)
	return h
}
