package doctor

import (
	"fmt"
	"slices"
	"time"

	"github.com/rdtop/rdtop/collectors/vitals"
	"github.com/rdtop/rdtop/internal/units"
)

const (
	// A replica acknowledges once a second.
	laggingAfter = 4 * time.Second
	largeBuffer  = 16 << 20
)

func replication(_ *evidence, n *node) *Finding {
	now := n.Sample.Replication
	f := &Finding{Severity: Warning, View: ReplicasView, Remedy: "Check the replica's process, its log and the network. A failover now would lose the writes that it lacks."}
	gone := slices.IndexFunc(n.Recent[0].Replication.Replicas, func(was vitals.Replica) bool {
		return !slices.ContainsFunc(now.Replicas, func(is vitals.Replica) bool { return is.Addr == was.Addr })
	})
	lagging := slices.IndexFunc(now.Replicas, func(r vitals.Replica) bool { return r.State == "online" && r.Lag >= laggingAfter })
	syncing := slices.IndexFunc(now.Replicas, func(r vitals.Replica) bool { return r.State != "online" })
	switch {
	case now.LinkDown:
		f.Severity, f.Summary = Critical, fmt.Sprintf("This replica has no link to its primary %s, so its data is going stale.", now.Primary)
		f.Remedy = "Check the primary, the network and masterauth. This replica's log says why it cannot connect."
		f.note("master_link_status is down")
	case gone >= 0:
		f.Summary = fmt.Sprintf("Replica %s has disconnected.", n.Recent[0].Replication.Replicas[gone].Addr)
		f.note("it was connected %s ago; %s left", units.Duration(n.Sample.At.Sub(n.Recent[0].At)), counted(int64(len(now.Replicas)), "replica"))
	case lagging >= 0:
		f.Summary = fmt.Sprintf("Replica %s has acknowledged nothing for %s.", now.Replicas[lagging].Addr, units.Duration(now.Replicas[lagging].Lag))
	case now.Buffers >= largeBuffer && now.Buffers > n.window[0].Replication.Buffers:
		f.Summary = fmt.Sprintf("A replica is falling behind: its buffer holds %s and grows.", units.Bytes(now.Buffers))
		f.Remedy = "Slow the writes or speed up the link. At client-output-buffer-limit the replica is dropped, and must copy everything again."
	case syncing >= 0:
		f.Severity, f.Summary = Note, fmt.Sprintf("Replica %s is still copying the data, and cannot take over yet.", now.Replicas[syncing].Addr)
		f.Remedy = "Wait. If it keeps starting over, raise the replica class of client-output-buffer-limit."
	default:
		return nil
	}
	for _, r := range first(now.Replicas, listed) {
		line := r.Addr + ": " + r.State
		if r.Behind.Known {
			line += fmt.Sprintf(", %s behind, last heard %s ago", units.Bytes(r.Behind.Value), units.Duration(r.Lag))
		}
		f.note("%s", line)
	}
	return f
}

func persistence(e *evidence, n *node) *Finding {
	p := n.Sample.Persistence
	f := &Finding{Severity: Critical, Remedy: "Read the server's log: the usual causes are a full disk, a folder that it cannot write, and no memory for the fork."}
	_, known := n.config["save"]
	stopsWrites := n.config["save"] != "" && n.config["stop-writes-on-bgsave-error"] == "yes"
	switch {
	case p.AOFWriteFailed:
		f.Summary = "The append-only file cannot be written, so the server refuses writes."
		f.note("aof_last_write_status is err")
	case !p.SaveFailed:
		return nil
	case stopsWrites || n.rates.MisconfErrors.Value > 0:
		f.Summary = "The last save failed, so the server refuses writes."
	case known:
		f.Severity, f.Summary = Warning, "The last save failed: writes go on, but the dump on disk is old."
	default:
		f.Summary = "The last save failed, and by default the server then refuses writes."
	}
	if p.SaveFailed {
		f.note("rdb_last_bgsave_status is err")
		f.Remedy += " One save that succeeds clears the error."
		f.Commands = []string{e.shell.redis(n.Addr, "bgsave")}
	}
	if n.rates.MisconfErrors.Value > 0 {
		f.note("MISCONF errors: %s", perSecond(n.rates.MisconfErrors))
	}
	return f
}
