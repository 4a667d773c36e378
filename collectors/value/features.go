package value

import (
	"fmt"

	"github.com/rdtop/rdtop/collectors/server"
)

// Features says which of the newer parts of a value a server can hold.
type Features struct {
	// FieldTTLs: hash fields can expire.
	FieldTTLs bool
	// StreamCounters: a stream knows its entries added, its greatest deleted id and what each group has read.
	StreamCounters bool
	// ReleasedEntries: a pending entry can belong to no consumer.
	ReleasedEntries bool
}

// FeaturesOf goes by the server's version, so that no command has to be tried and refused.
func FeaturesOf(info server.Info) Features {
	atLeast := func(field string, major, minor int) bool {
		var hasMajor, hasMinor int
		_, _ = fmt.Sscanf(info[field], "%d.%d", &hasMajor, &hasMinor)
		return hasMajor > major || hasMajor == major && hasMinor >= minor
	}
	// Valkey gives 7.2 as its Redis version.
	return Features{
		FieldTTLs:       atLeast("redis_version", 7, 4) || atLeast("valkey_version", 9, 0),
		StreamCounters:  atLeast("redis_version", 7, 0),
		ReleasedEntries: atLeast("redis_version", 8, 8),
	}
}
