package doctor

import (
	"fmt"
	"strings"

	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/units"
)

const (
	// safeHostShare leaves a third of the host, which is half the data again, for a fork to copy.
	safeHostShare = 2.0 / 3
	// Below sizeable, the program's own pages outweigh the data in resident memory.
	sizeable      = 256 << 20
	residentFloor = 0.7
)

func fragmentation(e *evidence, n *node) *Finding {
	m := n.Sample.Memory
	if !m.Fragmented() {
		return nil
	}
	f := &Finding{
		Severity: Warning,
		Summary:  fmt.Sprintf("Fragmentation wastes %s: the allocator holds %.1f times what the data needs.", units.Bytes(m.Wasted.Value), m.Fragmentation().Value),
		Remedy:   "Turn on active defrag, then purge. If the build has no defrag, fail over to a replica and restart.",
	}
	f.note("%s allocated, and %s lost between allocations", units.Bytes(m.Allocated.Value), units.Bytes(m.Wasted.Value))
	switch {
	case m.Defragging:
		f.Remedy = "Active defrag is at work: wait for it, then purge. A higher active-defrag-cycle-max makes it faster."
	case !strings.HasPrefix(m.Allocator, "jemalloc"):
		f.Remedy = "Only jemalloc builds can defragment. Fail over to a replica and restart."
	case n.settingsAt.IsZero() && n.Sample.At.Sub(n.Recent[0].At) < DefaultWindow:
		// The fix is made from the settings, which are about to arrive.
		return nil
	default:
		// By default, defrag does nothing until 100 MB are wasted.
		changes := []Setting{{"activedefrag", "yes"}}
		if floor := m.Wasted.Value / 8; n.config.number("active-defrag-ignore-bytes", floor+1) > floor {
			changes = append(changes, Setting{"active-defrag-ignore-bytes", megabytes(floor)})
		}
		if n.config.number("active-defrag-threshold-lower", 10) > 10 {
			changes = append(changes, Setting{"active-defrag-threshold-lower", "10"})
		}
		f.Commands = append(e.shell.configSet(n.Addr, changes...), e.shell.redis(n.Addr, "memory", "purge"))
		if len(n.config) > 0 {
			f.Fix = &Fix{Kind: Defrag, Node: n.Addr, Settings: changes}
		}
	}
	return f
}

func purgeable(e *evidence, n *node) *Finding {
	m := n.Sample.Memory
	// The figure includes the allocator's own tables, which are a few percent of any large heap.
	part := share(m.Purgeable.Value, m.Allocated.Value)
	if min(m.Purgeable.Value, n.window[0].Memory.Purgeable.Value) <= vitals.NotableWaste || part < 0.1 || n.Sample.Persistence.Forking {
		return nil
	}
	f := &Finding{
		Severity: Note.raisedIf(part >= 0.4),
		Summary:  fmt.Sprintf("%s that the server has freed is still resident on the host.", units.Bytes(m.Purgeable.Value)),
		Remedy:   "MEMORY PURGE gives it back. It blocks the server briefly, and touches no key.",
		Commands: []string{e.shell.redis(n.Addr, "memory", "purge")},
		Fix:      &Fix{Kind: Purge, Node: n.Addr},
	}
	f.note("%s in use, %s resident", units.Bytes(m.Used.Value), units.Bytes(m.Resident.Value))
	return f
}

func swapping(_ *evidence, n *node) *Finding {
	for _, s := range n.window {
		if m := s.Memory; m.Used.Value < sizeable || m.Resident.Value == 0 || share(m.Resident.Value, m.Used.Value) >= residentFloor {
			return nil
		}
	}
	m := n.Sample.Memory
	f := &Finding{
		Severity: Critical,
		Summary:  fmt.Sprintf("Only %s of the server's memory is resident: the host is probably swapping it.", percent(m.Resident.Value, m.Used.Value)),
		Remedy:   "Check VmSwap in the process's /proc status. Free memory on the host, or lower maxmemory. A scan or a save reads swapped pages back in, slowly.",
	}
	f.note("%s in use, %s resident", units.Bytes(m.Used.Value), units.Bytes(m.Resident.Value))
	return f
}

func noLimit(e *evidence, n *node) *Finding {
	m := n.Sample.Memory
	taken := max(m.Used.Value, m.Resident.Value)
	if !m.Max.Known || m.Limited() || m.Host.Value == 0 || share(taken, m.Host.Value) < 0.5 {
		return nil
	}
	f := &Finding{
		Severity: Warning.raisedIf(share(taken, m.Host.Value) >= nearlyFull),
		Summary:  fmt.Sprintf("The server has no maxmemory and takes %s of its host: only the kernel will stop it.", percent(taken, m.Host.Value)),
		Remedy:   "Set maxmemory to at most two thirds of the host, with a policy that suits the data. A limit below what is in use evicts keys or refuses writes at once.",
	}
	f.note("%s taken of the host's %s", units.Bytes(taken), units.Bytes(m.Host.Value))
	if limit := int64(safeHostShare * float64(m.Host.Value)); limit > m.Used.Value {
		f.Commands = e.shell.configSet(n.Addr, Setting{"maxmemory", megabytes(limit)})
	}
	return f
}

func forkRisk(_ *evidence, n *node) *Finding {
	s, m := n.Sample, n.Sample.Memory
	schedule, known := n.config["save"]
	forks := !known || schedule != "" || s.Persistence.AOF || s.Persistence.Forking || len(s.Replication.Replicas) > 0
	spare := max(0, m.Host.Value-max(m.Used.Value, m.Resident.Value))
	needed := max(m.Used.Value/2, s.Persistence.CopyOnWrite)
	if !forks || m.Host.Value == 0 || spare >= needed {
		return nil
	}
	f := &Finding{
		Severity: Warning,
		Summary:  fmt.Sprintf("The host has at most %s to spare, and a fork for a save or a replica may need %s.", units.Bytes(spare), units.Bytes(needed)),
		Remedy:   "Keep the server under two thirds of the host: free data, lower maxmemory or add memory. Or save on a replica.",
	}
	f.note("%s in use, %s resident, on a host of %s", units.Bytes(m.Used.Value), units.Bytes(m.Resident.Value), units.Bytes(m.Host.Value))
	if s.Persistence.CopyOnWrite > 0 {
		f.note("the last fork copied %s", units.Bytes(s.Persistence.CopyOnWrite))
	}
	return f
}
