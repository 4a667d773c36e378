package actions

import (
	"context"
	"math"
	"time"

	"github.com/rdtop/rdtop/actions/journal"
)

// newExpiry spreads the keys evenly over the range of TTLs, and never lengthens one.
func (r *run) newExpiry(t *task) int64 {
	_, share := math.Modf(float64(t.Index) * math.Phi)
	ttl := r.job.TTL + time.Duration(share*r.job.Spread*float64(r.job.TTL))
	_, now := t.site.Node.Last().Clock()
	if expiry := now + ttl.Milliseconds(); !t.record.HasTTL() || expiry < t.record.ExpiresAt {
		return expiry
	}
	return t.record.ExpiresAt
}

func (r *run) admitToExpire(_ context.Context, tasks []*task) (func(), error) {
	for _, t := range tasks {
		if r.newExpiry(t) == t.record.ExpiresAt {
			t.decide(journal.Done, journal.Untouched)
		}
	}
	return func() {}, nil
}
