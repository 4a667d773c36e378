package actions

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rdtop/rdtop/collectors/scan"
	"github.com/rdtop/rdtop/collectors/server"
)

const healthEvery = 100 * time.Millisecond

var errDemoted = errors.New("the server is no longer a primary")

// awaitHealth returns once every node but one is fit for more work. It fails if one is no longer the
// server that the job was confirmed for, or has been silent for too long.
func (r *run) awaitHealth(ctx context.Context, except *server.Node) error {
	for began := time.Now(); ; {
		reason, err := r.strain(ctx, began, except)
		if r.waitFor(reason); reason == "" || err != nil {
			return err
		}
		if err := server.Sleep(ctx, healthEvery); err != nil {
			return err
		}
	}
}

func (r *run) strain(ctx context.Context, since time.Time, except *server.Node) (string, error) {
	for _, topology := range r.servers.all() {
		for _, node := range topology.Nodes() {
			if node == except {
				continue
			}
			reason := node.Strain(ctx)
			if reason == "" && r.job.Conditions.Idle > 0 && topology == r.servers.Source {
				if err := scan.IdleTrust(ctx, node); err != nil {
					reason = shownError(err)
				}
			}
			if reason == "" && r.job.Action == Expire {
				if err := checkRoomForTTLs(ctx, node); err != nil {
					return "", err
				}
			}
			last := node.Last()
			switch {
			case last.Info.IsReplica():
				return "", fmt.Errorf("%s: %w: its primary is %s", node.Addr, errDemoted, primaryOf(last.Info))
			case !node.Clustered() && !r.runIDs[last.Info["run_id"]]:
				return "", fmt.Errorf("%s has restarted or failed over, so going on needs confirmation", topology.Target)
			case reason == "":
			case time.Since(since) > r.store.patience && last.Answered.Before(since):
				return "", fmt.Errorf("%s: %s", node.Addr, reason)
			case topology == r.servers.Source && !topology.Clustered():
				return reason, nil
			default:
				return node.Addr + ": " + reason, nil
			}
		}
	}
	return "", nil
}

// mayPass reports whether a fault is worth waiting out.
func (r *run) mayPass(err error) bool {
	if errors.Is(err, errDemoted) {
		// In a cluster the slots have a new primary, which the job follows.
		for _, topology := range r.servers.all() {
			if topology.Clustered() && !topology.Target.OneNode {
				return true
			}
		}
		return false
	}
	return server.StateOf(err) != server.LoginRefused && (isSickness(err) || server.IsRedirect(err) || errors.Is(err, errNoRoom))
}
