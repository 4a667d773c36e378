package value

import "encoding/binary"

// A DUMP payload is a type byte, the value, and a footer of a 2-byte version and a checksum.
const (
	footerSize = 10
	// firstValkeyVersion is where Valkey's own numbering of versions and types begins.
	firstValkeyVersion = 80

	valkeyExpiringHash = 22
	// Redis has four such types: a table and a listpack, in a release candidate's form and the final one.
	firstRedisExpiringHash, lastRedisExpiringHash = 22, 25
)

// HasFieldTTLs reports whether a DUMP payload is a hash in one of the forms that hold field TTLs.
// RESTORE takes those as they are, so it cannot allow for the difference between two clocks.
func HasFieldTTLs(payload []byte) bool {
	if len(payload) <= footerSize {
		return false
	}
	if binary.LittleEndian.Uint16(payload[len(payload)-footerSize:]) >= firstValkeyVersion {
		return payload[0] == valkeyExpiringHash
	}
	return payload[0] >= firstRedisExpiringHash && payload[0] <= lastRedisExpiringHash
}
