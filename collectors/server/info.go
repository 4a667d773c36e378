package server

import (
	"fmt"
	"strconv"
	"strings"
)

// Info holds the fields of an INFO reply. Forks and managed services leave out or garble
// fields, so every getter says whether it found one.
type Info map[string]string

// ParseInfo reads an INFO reply, passing over lines that it does not understand.
func ParseInfo(text string) Info {
	info := make(Info, 256)
	for line := range strings.Lines(text) {
		if name, value, found := strings.Cut(strings.TrimSpace(line), ":"); found && !strings.HasPrefix(name, "#") {
			info[name] = value
		}
	}
	return info
}

// Count returns a field that is a whole number of zero or more.
func (i Info) Count(name string) (int64, bool) {
	n, err := strconv.ParseInt(i[name], 10, 64)
	if err != nil || n < 0 {
		return 0, false
	}
	return n, true
}

// Nested returns a field of the form "keys=1,expires=0" as fields of its own.
func (i Info) Nested(name string) Info {
	nested := Info{}
	for pair := range strings.SplitSeq(i[name], ",") {
		if name, value, found := strings.Cut(pair, "="); found {
			nested[name] = value
		}
	}
	return nested
}

// Headroom returns how many bytes the server can take before it evicts or refuses writes.
// It is negative on a server that is over its limit.
func (i Info) Headroom() (bytes int64, limited bool) {
	limit, _ := i.Count("maxmemory")
	used, _ := i.Count("used_memory")
	exempt, _ := i.Count("mem_not_counted_for_evict")
	return limit - (used - exempt), limit > 0
}

// AtLeast reports whether a version field is of that release or a later one.
func (i Info) AtLeast(name string, major, minor int) bool {
	var hasMajor, hasMinor int
	_, _ = fmt.Sscanf(i[name], "%d.%d", &hasMajor, &hasMinor)
	return hasMajor > major || hasMajor == major && hasMinor >= minor
}

// KeyCounts returns the number of keys in each database that has any.
func (i Info) KeyCounts() map[int]int64 {
	counts := map[int]int64{}
	for field := range i {
		if number, isDB := strings.CutPrefix(field, "db"); isDB {
			if db, err := strconv.Atoi(number); err == nil && db >= 0 {
				counts[db], _ = i.Nested(field).Count("keys")
			}
		}
	}
	return counts
}

// Forking reports whether a child process runs, as for a save.
func (i Info) Forking() bool {
	return i["rdb_bgsave_in_progress"] == "1" || i["aof_rewrite_in_progress"] == "1" || i["module_fork_in_progress"] == "1"
}

// IsReplica reports whether the server follows a primary.
func (i Info) IsReplica() bool { return i["role"] == "slave" || i["role"] == "replica" }
