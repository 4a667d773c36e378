package actions

import (
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

const (
	workingMark = ":rdtop-working:"
	// workingPrefix is how much of a key's name its working names start with.
	workingPrefix = 200
	slots         = 16384
)

// slotTags holds, for each slot, a hash tag that leads to it.
var slotTags = sync.OnceValue(func() []string {
	tags := make([]string, slots)
	for n, found := int64(0), 0; found < slots; n++ {
		tag := strconv.FormatInt(n, 36)
		if slot := server.Slot(keyspace.Name(tag)); tags[slot] == "" {
			tags[slot] = "{" + tag + "}"
			found++
		}
	}
	return tags
})

// workingName returns a name under which a key can be held or built out of sight. It is the
// same each time, so that it can be found after a crash. It starts like the key, so that an
// ACL's key pattern covers it, and on a cluster's node it is in the key's slot.
func workingName(on *server.Node, name keyspace.Name, purpose string) keyspace.Name {
	sum := sha256.Sum256([]byte(name))
	start, rest := string(name[:min(len(name), workingPrefix)]), fmt.Sprintf("%s%s:%x", workingMark, purpose, sum[:8])
	if slot := server.Slot(name); on.Clustered() && server.Slot(keyspace.Name(start+rest)) != slot {
		start, _, _ = strings.Cut(start, "{")
		rest += slotTags()[slot]
	}
	return keyspace.Name(start + rest)
}

// isWorkingName reports whether the name belongs to some job, and so to no plan.
func isWorkingName(name keyspace.Name) bool { return strings.Contains(string(name), workingMark) }

// The purposes of a key's working names.
const (
	holding  = "held"
	building = "new"
	draining = "trash"
)

// working returns one of a key's working names. An undo shares them with the job that it
// reverses, so that each clears what the other left.
func (r *run) working(site server.Site, name keyspace.Name, purpose string) keyspace.Name {
	id := r.job.ID
	if r.job.Undoes != "" {
		id = r.job.Undoes
	}
	return workingName(site.Node, name, string(id)+"-"+purpose)
}
