// Package vitals turns INFO into typed samples, rates and history, for each node and in total.
package vitals

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// Figure is a count or a size that the server may not report.
type Figure = keyspace.Maybe[int64]

// largestFigure is a petabyte. Anything above it is garbled, and would overflow a sum.
const largestFigure = 1 << 50

// Sample is one INFO reply. Its text is spelt, and so safe to show.
type Sample struct {
	At time.Time
	// Product is "Redis" or "Valkey".
	Product, Version string
	// Policy is the maxmemory-policy, or empty if the server does not tell.
	Policy    string
	IsReplica bool

	Memory Memory
	// Databases lists those that hold keys, in order.
	Databases           []Database
	Clients, MaxClients Figure
	// PeakClient is the largest output buffer that any client has had in the last seconds.
	PeakClient    int64
	CachedScripts Figure
	// CapsScripts is set on servers that evict old EVAL scripts by themselves.
	CapsScripts bool
	Replication Replication
	Persistence Persistence
	// Lengths is INFO keysizes: for each type that has keys, a length that its longest key
	// reaches and does not double. It is nil on servers that do not report it.
	Lengths map[keyspace.Type]int64

	runID    string
	state    server.State
	counters counters
	own      server.Usage
}

// Database is one line of INFO keyspace.
type Database struct {
	Number        int
	Keys, Expires int64
	// AverageTTL is the server's own estimate.
	AverageTTL keyspace.Maybe[time.Duration]
}

// Persistence is the state of saving to disk.
type Persistence struct {
	Forking, AOF               bool
	SaveFailed, AOFWriteFailed bool
	// CopyOnWrite is how much memory the last fork copied.
	CopyOnWrite int64
}

// NewSample types a reading. A field that is missing or garbled becomes unknown.
func NewSample(reading *server.Reading) *Sample {
	info := reading.Info
	s := &Sample{
		At: reading.Answered, Product: "Redis", Version: keyspace.Spell(info["redis_version"]),
		Policy: keyspace.Spell(info["maxmemory_policy"]), IsReplica: info.IsReplica(),
		Memory: memoryOf(info), Databases: databasesOf(info), Lengths: lengthsOf(info),
		Clients: figure(info, "connected_clients"), MaxClients: figure(info, "maxclients"),
		CachedScripts: figure(info, "number_of_cached_scripts"), CapsScripts: figure(info, "evicted_scripts").Known,
		PeakClient: figure(info, "client_recent_max_output_buffer").Value, Replication: replicationOf(info),
		Persistence: Persistence{
			AOF:        info["aof_enabled"] == "1",
			Forking:    info.Forking(),
			SaveFailed: info["rdb_last_bgsave_status"] == "err", AOFWriteFailed: info["aof_last_write_status"] == "err",
			CopyOnWrite: max(figure(info, "rdb_last_cow_size").Value, figure(info, "aof_last_cow_size").Value),
		},
		runID: info["run_id"], state: info.State(),
		counters: countersOf(info), own: reading.Own,
	}
	if version, found := info["valkey_version"]; found {
		s.Product, s.Version = "Valkey", keyspace.Spell(version)
	}
	switch {
	case s.state != server.Healthy:
	case cmp.Or(info["paused_actions"], "none") != "none":
		s.state = server.WritesPaused
	case s.MaxClients.Value > 0 && s.Clients.Value >= s.MaxClients.Value:
		s.state = server.Full
	}
	return s
}

// Keys counts the keys of every database, and those among them that have a TTL.
func (s *Sample) Keys() (keys, expires int64) {
	for _, db := range s.Databases {
		keys, expires = keys+db.Keys, expires+db.Expires
	}
	return keys, expires
}

func figure(info server.Info, name string) Figure {
	if n, known := info.Count(name); known && n <= largestFigure {
		return keyspace.Some(n)
	}
	return Figure{}
}

// numbered reads the number in a field name such as "db3".
func numbered(name, prefix string) (int, bool) {
	digits, found := strings.CutPrefix(name, prefix)
	if !found {
		return 0, false
	}
	n, err := strconv.ParseUint(digits, 10, 31)
	return int(n), err == nil
}

func databasesOf(info server.Info) []Database {
	const longestTTL = 200 * 365 * 24 * time.Hour // a Duration ends at 292 years
	var databases []Database
	for name := range info {
		number, found := numbered(name, "db")
		if !found {
			continue
		}
		fields := info.Nested(name)
		db := Database{Number: number, Keys: figure(fields, "keys").Value}
		db.Expires = min(figure(fields, "expires").Value, db.Keys)
		if millis := figure(fields, "avg_ttl").Value; millis > 0 && db.Expires > 0 {
			db.AverageTTL = keyspace.Some(time.Duration(min(millis, longestTTL.Milliseconds())) * time.Millisecond)
		}
		if db.Keys > 0 {
			databases = append(databases, db)
		}
	}
	slices.SortFunc(databases, func(a, b Database) int { return cmp.Compare(a.Number, b.Number) })
	return databases
}

var histograms = map[string]keyspace.Type{
	"strings_sizes": keyspace.String, "lists_items": keyspace.List, "sets_items": keyspace.Set,
	"zsets_items": keyspace.SortedSet, "hashes_items": keyspace.Hash,
}

// lengthsOf reads lines such as "db0_distrib_lists_items:2=10,64K=1".
func lengthsOf(info server.Info) map[keyspace.Type]int64 {
	var lengths map[keyspace.Type]int64
	for name := range info {
		_, histogram, _ := strings.Cut(name, "_distrib_")
		kind, found := histograms[histogram]
		if !found {
			continue
		}
		if lengths == nil {
			lengths = map[keyspace.Type]int64{}
		}
		for bucket := range info.Nested(name) {
			digits := strings.TrimRight(bucket, "KMGT")
			length, _ := strconv.ParseUint(digits, 10, 16)
			if unit := bucket[len(digits):]; unit != "" {
				length <<= 10 * (strings.Index("KMGT", unit) + 1)
			}
			lengths[kind] = max(lengths[kind], int64(length))
		}
	}
	return lengths
}
