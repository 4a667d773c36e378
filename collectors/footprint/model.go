// Package footprint is the memory model: what a key costs on a given server, worked out from
// its lengths, the server's structures and the allocator's size classes. It assumes a 64-bit
// build with jemalloc, and does no I/O.
package footprint

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// Flavour is a family of servers.
type Flavour string

// The flavours that the model knows.
const (
	Redis  Flavour = "Redis"
	Valkey Flavour = "Valkey"
)

// Cost is a size in bytes, counted in two ways.
type Cost struct {
	// Reported is what MEMORY USAGE with SAMPLES 0 would answer.
	Reported int64
	// Used is what is really added to used_memory.
	Used int64
}

// Plus returns the sum of two costs.
func (c Cost) Plus(other Cost) Cost { return Cost{c.Reported + other.Reported, c.Used + other.Used} }

// Times returns the cost of n like things.
func (c Cost) Times(n int64) Cost { return Cost{c.Reported * n, c.Used * n} }

// Model prices keys on one version of one flavour. It never changes once made.
type Model struct {
	flavour Flavour
	version string

	// coarse allocators have no size classes of 24, 40 and 56 bytes.
	coarse bool
	// ziplists came before listpacks, along with larger dicts and smaller list nodes.
	ziplists bool
	// packsSets covers small sets and lists held in one listpack, and bare set members.
	packsSets bool
	// keyInObject puts the name and the expiry in the value's own allocation.
	keyInObject bool
	// wideEmbedding puts strings there too while the whole fits 128 bytes, and not only 64.
	wideEmbedding bool
	// fieldWithValue gives a short hash field and its value one allocation.
	fieldWithValue bool
	// memberInNode puts a sorted set's member in its skiplist node.
	memberInNode bool
	// buckets are hash tables of 64-byte buckets, in place of chained entries.
	buckets bool
	// tracksSizes keeps running totals of the bytes asked for, which MEMORY USAGE then reports.
	tracksSizes bool
	// measuresTrees reports the true size of a stream's radix trees, and not a rule of thumb.
	measuresTrees bool
}

// debianVersions are the releases that Debian and Ubuntu ship. Their builds use the system's
// jemalloc, which nothing else in a dump gives away.
var debianVersions = []string{"5.0.7", "6.0.16", "7.0.15", "8.0.2"}

// New returns the model for a version such as "7.4.7". A version that cannot be read is taken
// for an old one.
func New(flavour Flavour, version string) *Model {
	var major, minor int
	_, _ = fmt.Sscanf(version, "%d.%d", &major, &minor)
	since := func(wantMajor, wantMinor int) bool {
		return major > wantMajor || major == wantMajor && minor >= wantMinor
	}
	m := &Model{flavour: flavour, version: version, ziplists: !since(7, 0), packsSets: since(7, 2)}
	if flavour == Valkey {
		m.keyInObject, m.fieldWithValue, m.buckets = since(8, 1), since(8, 1), since(8, 1)
		m.wideEmbedding, m.memberInNode = since(9, 1), since(9, 1)
		m.measuresTrees = since(8, 1)
		return m
	}
	m.coarse = slices.Contains(debianVersions, version)
	m.keyInObject = since(8, 2)
	m.tracksSizes, m.measuresTrees = since(8, 4), since(8, 4)
	m.fieldWithValue, m.memberInNode = since(8, 6), since(8, 6)
	return m
}

// FromInfo returns the model for the server that gave these INFO fields.
func FromInfo(info map[string]string) *Model {
	if version := info["valkey_version"]; version != "" {
		return New(Valkey, version)
	}
	return New(Redis, info["redis_version"])
}

// Parse returns the model for a server as people name it: 7.4, "redis 7.4.7" or valkey-9.1.
func Parse(name string) (*Model, error) {
	parts := serverName.FindStringSubmatch(strings.ToLower(strings.TrimSpace(name)))
	switch {
	case parts == nil:
		return nil, fmt.Errorf("%q is not a server: write it like redis-7.4 or valkey-9.1", name)
	case parts[1] == "valkey":
		return New(Valkey, parts[2]), nil
	default:
		return New(Redis, parts[2]), nil
	}
}

var serverName = regexp.MustCompile(`^(redis|valkey)?[-: ]?v?(\d{1,3}(?:\.\d{1,3}){0,2})$`)

// MarshalText implements [encoding.TextMarshaler].
func (m *Model) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// String names the server that is modelled.
func (m *Model) String() string { return string(m.flavour) + " " + keyspace.Spell(m.version) }
