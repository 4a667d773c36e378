package value

import (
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
	// Valkey gives 7.2 as its Redis version.
	return Features{
		FieldTTLs:       info.AtLeast("redis_version", 7, 4) || info.AtLeast("valkey_version", 9, 0),
		StreamCounters:  info.AtLeast("redis_version", 7, 0),
		ReleasedEntries: info.AtLeast("redis_version", 8, 8),
	}
}
