package scan

import (
	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

func whyNoSizes(node *server.Node) string {
	return "MEMORY USAGE is not permitted, and " + node.WhyNoLengths()
}

// limitsOf names what a scan cannot learn from the node.
func limitsOf(node *server.Node) (notes []string) {
	switch {
	case !node.Can.Memory && node.MayAskLengths():
		notes = append(notes, "MEMORY USAGE is not permitted: sizes are estimated from lengths, roughly for collections")
	case !node.Can.Memory:
		notes = append(notes, whyNoSizes(node)+": most sizes are only the server's average")
	}
	switch {
	case !node.Can.Object:
		notes = append(notes, "OBJECT is not permitted: encodings and idle times are unknown")
	case node.Last().Info.IsReplica():
		notes = append(notes, "idle times are unknown: a replica does not see the reads on its primary")
	}
	return notes
}

// estimateSizes stands in for MEMORY USAGE. A key whose length is unknown, and not bounded by
// its encoding, gets the average size of the server's keys.
func estimateSizes(info server.Info, records []*keyspace.Record) {
	const shortString = 24
	model := footprint.FromInfo(info)
	average, _ := info.Count("used_memory_dataset")
	keys := int64(0)
	for _, count := range info.KeyCounts() {
		keys += count
	}
	average /= max(keys, 1)
	for _, r := range records {
		if r.Elements.Known {
			r.Bytes = model.FromLengths(r)
			continue
		}
		short := *r
		short.Type, short.Elements = keyspace.String, keyspace.Some[int64](shortString)
		if r.Bytes = model.FromLengths(&short); r.Encoding != footprint.Int && r.Encoding != footprint.Embstr {
			r.Bytes = max(r.Bytes, average)
		}
	}
}
