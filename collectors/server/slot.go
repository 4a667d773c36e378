package server

import (
	"strings"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// Slots is the number of hash slots in a cluster.
const Slots = 16384

// crcTable is for CRC-16/XMODEM, which go-redis keeps to itself.
var crcTable = func() (table [256]uint16) {
	for i := range table {
		crc := uint16(i) << 8
		for range 8 {
			crc = crc<<1 ^ 0x1021*(crc>>15)
		}
		table[i] = crc
	}
	return table
}()

// Slot returns a name's hash slot: that of its {tag}, if it has one.
func Slot(name keyspace.Name) int {
	hashed := string(name)
	if _, rest, opened := strings.Cut(hashed, "{"); opened {
		if tag, _, closed := strings.Cut(rest, "}"); closed && tag != "" {
			hashed = tag
		}
	}
	var crc uint16
	for i := range len(hashed) {
		crc = crc<<8 ^ crcTable[byte(crc>>8)^hashed[i]]
	}
	return int(crc % Slots)
}
