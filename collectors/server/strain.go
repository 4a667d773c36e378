package server

import (
	"context"
	"fmt"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

const (
	strainAge       = 250 * time.Millisecond
	strainTimeout   = 2 * time.Second
	maxExtraLatency = 100 * time.Millisecond
	// A replica reports once a second, so a lag of a second or two is none.
	maxReplicaLag    = 3
	maxReplicaBehind = 64 << 20
	maxLazyFree      = 2000
)

// Strain says why a job should wait, or nothing if it may go on. Memory is never a reason:
// freeing it is what most jobs are for.
func (n *Node) Strain(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, strainTimeout)
	defer cancel()
	reading, err := n.Read(ctx, strainAge)
	switch {
	case err == nil:
		return reading.strain(n.RoundTrip())
	case StateOf(err) != Healthy:
		return StateOf(err).Explain()
	}
	return "the server is not answering INFO"
}

func (r *Reading) strain(roundTrip time.Duration) string {
	if r.Info.State() == Loading {
		return Loading.Explain()
	}
	if took := r.Answered.Sub(r.Asked); took > 2*roundTrip+maxExtraLatency {
		return fmt.Sprintf("latency is up to %d ms", took.Milliseconds())
	}
	if pending, _ := r.Info.Count("lazyfree_pending_objects"); pending > maxLazyFree {
		return fmt.Sprintf("the server has %d deleted values still to free", pending)
	}
	written, _ := r.Info.Count("master_repl_offset")
	for addr, replica := range r.Info.onlineReplicas() {
		if lag, _ := replica.Count("lag"); lag > maxReplicaLag {
			return fmt.Sprintf("replica %s lags by %d s", keyspace.Spell(addr), lag)
		}
		// A replica that has just come online reports no offset yet.
		if applied, _ := replica.Count("offset"); applied > 0 && written-applied > maxReplicaBehind {
			return fmt.Sprintf("replica %s lags by %d MiB", keyspace.Spell(addr), (written-applied)>>20)
		}
	}
	return ""
}
