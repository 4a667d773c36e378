package actions

import "github.com/rdtop/rdtop/collectors/server"

const (
	// maxWaves is how many waves run at once, so that the server works while the disk syncs.
	maxWaves = 4
	// maxWatched bounds a wave that is watched, since WATCH takes time by the square of its keys.
	maxWatched = 160
	// maxBundle bounds the keys in one command, which other clients must wait for.
	maxBundle = maxWatched
	// A collection of more elements is large whatever MEMORY USAGE says, which only samples.
	maxSmallLength = 4000
	// maxUnsizedLength takes its place where there is no MEMORY USAGE to go by.
	maxUnsizedLength = 256
	// leastLargeBytes is the size from which a value is large on a server with no headroom.
	leastLargeBytes = 64 << 10
	// commandBytes is what a key costs a batch besides its name and value. It also bounds the
	// keys in a script, which other clients must wait for.
	commandBytes = 512
)

// limits keep a job from hurting a node. Replies and scripts count toward maxmemory, so the
// limits shrink with its headroom, and grow again as the job frees memory.
type limits struct {
	// A wave shares one sync of the journal.
	waveKeys  int
	waveBytes int64
	// batchBytes bounds one pipeline or script.
	batchBytes int64
	// largeBytes is the size from which a value is handled in chunks.
	largeBytes int64
	// tight is set when the node is close to its memory limit.
	tight bool
}

func limitsOf(node *server.Node) limits {
	l := limits{waveKeys: 1000, waveBytes: 1 << 20, batchBytes: 256 << 10, largeBytes: 1 << 20}
	if node.Yielding() {
		l.waveKeys, l.batchBytes = 150, 64<<10
	}
	if headroom, limited := node.Last().Info.Headroom(); limited && headroom < 4<<20 {
		l.waveKeys, l.tight = 150, true
		l.batchBytes = min(l.batchBytes, max(headroom/12, 4<<10))
		l.largeBytes = max(headroom/6, leastLargeBytes)
	}
	return l
}

func batchLimit(node *server.Node) func() int64 {
	return func() int64 { return limitsOf(node).batchBytes }
}

func costOfName(t *task) int64 { return commandBytes + int64(len(t.Name)) }

func costOfValue(t *task) int64 { return costOfName(t) + t.record.Bytes }
