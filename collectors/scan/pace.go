package scan

import (
	"time"

	"github.com/rdtop/rdtop/collectors/server"
)

const (
	// batchKeys takes a server about a millisecond to measure, and pageKeys as long to list.
	batchKeys = 400
	pageKeys  = 1200
	// farPageKeys is the most that a distant, calm node is asked to list at once.
	farPageKeys = 3600
	firstPage   = 8
	// The commands for brinkKeys fit in the query buffer that a connection has anyway.
	brinkKeys = 100

	// Replies count toward maxmemory. tightBytes of names fit in the buffer that a connection
	// has anyway.
	pageBytes  = 512 << 10
	tightBytes = 12 << 10
	// headroomShare leaves room for each lane's copies of its names, and for other clients.
	headroomShare = 32
	nameFraming   = 8
)

// batchLimit returns the most keys to measure in one pipeline. A server takes a long pipeline
// in pieces, serving other clients between them, but a busy one is owed its rest sooner.
func batchLimit(node *server.Node) int {
	switch {
	case node.OnTheBrink():
		return brinkKeys
	case node.Yielding():
		return batchKeys
	}
	return farPageKeys * 2
}

// pageBudget returns how many bytes of names a page may hold.
func pageBudget(node *server.Node) int64 {
	if headroom, limited := node.Last().Info.Headroom(); limited {
		return min(max(headroom/headroomShare, tightBytes), pageBytes)
	}
	return pageBytes
}

// pageSizer chooses SCAN's COUNT. It starts small, since names can be a megabyte long.
type pageSizer struct {
	count int64
	// bytes is the size of the last reply.
	bytes int64
}

func (p *pageSizer) next(node *server.Node, throttle *server.Throttle, filtered bool) int64 {
	limit := int64(pageKeys)
	switch {
	case node.Yielding():
		limit = 2 * batchKeys
	case node.Lanes() > 1 && filtered:
		// Passing over a key takes a third as long as listing and measuring it.
		limit = farPageKeys
	case node.Lanes() > 1:
		// Each SCAN needs the cursor of the one before, so distance is made up for by size.
		limit = min(pageKeys+pageKeys*int64(node.RoundTrip())/int64(time.Millisecond), farPageKeys)
	}
	if p.bytes > 0 {
		limit = min(limit, p.count*pageBudget(node)/p.bytes)
	}
	return max(1, min(limit, max(firstPage, 4*p.count), int64(throttle.Step())))
}
