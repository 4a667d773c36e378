// Package capacity sizes a server for a steady flow of keys that expire.
package capacity

import (
	"errors"
	"math"
	"time"

	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
)

const (
	day = 24 * time.Hour

	// HeadroomShare of the data is left below maxmemory for clients'
	// buffers, scripts and tables that are being resized.
	HeadroomShare = 0.1
	// MinHeadroom is left however small the data is.
	MinHeadroom = 16 << 20
	// maxDataset is far above any server, and low enough for the arithmetic not to overflow.
	maxDataset = 1 << 50
	// maxString is the longest value that a server accepts by default.
	maxString        = 512 << 20
	maxFragmentation = 10
)

// Key is the average key of a workload.
type Key struct {
	NameBytes float64 `json:"name_bytes"`
	// ValueBytes is unknown for collections, whose elements are not read.
	ValueBytes keyspace.Maybe[float64] `json:"value_bytes"`
	// RoundingBytes is what the allocator's size classes add to a value. Where it is unknown,
	// it is part of the rest.
	RoundingBytes keyspace.Maybe[float64] `json:"rounding_bytes"`
	// Bytes is all that the key adds to used_memory, outside its database's tables.
	Bytes float64 `json:"bytes"`
}

// stringKey returns a key with a TTL that holds a string.
func stringKey(model *footprint.Model, nameLength, size int64) (Key, error) {
	if nameLength < 0 || size < 0 || max(nameLength, size) > maxString {
		return Key{}, errors.New("a name or a value must be from 0 to 512 MiB long")
	}
	key := footprint.Key{NameLength: nameLength, HasTTL: true}
	cost, _ := model.StringKey(key, footprint.Element{Length: size})
	return Key{
		NameBytes:     float64(nameLength),
		ValueBytes:    keyspace.Some(float64(size)),
		RoundingBytes: keyspace.Some(float64(model.Rounding(key, size))),
		Bytes:         float64(cost.Used - model.IndexShare(key)),
	}, nil
}

// Workload is a flow of keys, and the allowances to make around it.
type Workload struct {
	Model *footprint.Model `json:"server"`
	// PerDay keys are written each day, and each lives for TTL.
	PerDay float64       `json:"per_day"`
	TTL    time.Duration `json:"ttl_ns"`
	Key    Key           `json:"key"`
	// OtherBytes is the memory that the server uses for anything else.
	OtherBytes int64 `json:"other_bytes"`
	// Fragmentation is resident memory as a multiple of used memory.
	Fragmentation float64 `json:"fragmentation"`
	// ForkShare is the share of resident memory that is written, and so copied, while a
	// snapshot is being saved.
	ForkShare float64 `json:"fork_share"`
	// Notes say where figures that were not given came from.
	Notes []string `json:"notes"`
}

// Plan is what a workload needs once as many keys expire as are written. Each figure follows
// from those before it.
type Plan struct {
	// Format is the version of the plan's JSON form.
	Format int `json:"format"`
	Workload
	Keys int64 `json:"keys"`
	// KeysBytes and TablesBytes, the tables of keys and of expiries, make up DatasetBytes.
	KeysBytes      int64 `json:"keys_bytes"`
	TablesBytes    int64 `json:"tables_bytes"`
	DatasetBytes   int64 `json:"dataset_bytes"`
	HeadroomBytes  int64 `json:"headroom_bytes"`
	MaxmemoryBytes int64 `json:"maxmemory_bytes"`
	ResidentBytes  int64 `json:"resident_bytes"`
	ForkBytes      int64 `json:"fork_bytes"`
	HostBytes      int64 `json:"host_bytes"`
}

func (w Workload) plan() (Plan, error) {
	keys := max(math.Round(w.PerDay*w.TTL.Seconds()/day.Seconds()), 1)
	// Each test is written so that NaN fails it.
	switch {
	case w.TTL <= 0:
		return Plan{}, errors.New("the TTL must be above zero")
	case !(w.PerDay > 0):
		return Plan{}, errors.New("the keys per day must be above zero")
	case !(w.Fragmentation >= 1 && w.Fragmentation <= maxFragmentation):
		return Plan{}, errors.New("fragmentation is a ratio from 1 to 10, such as 1.4")
	case !(w.ForkShare >= 0 && w.ForkShare <= 1):
		return Plan{}, errors.New("the room for a fork must be from 0% to 100%")
	case !(keys*w.Key.Bytes <= maxDataset):
		return Plan{}, errors.New("that is more than 1 PiB of keys: check the units")
	}
	p := Plan{Format: 1, Workload: w, Keys: int64(keys), KeysBytes: int64(keys * w.Key.Bytes)}
	p.TablesBytes = 2 * w.Model.Index(p.Keys)
	p.DatasetBytes = p.KeysBytes + p.TablesBytes
	used := p.DatasetBytes + w.OtherBytes
	p.MaxmemoryBytes = wholeMebibytes(used + max(scale(used, HeadroomShare), MinHeadroom))
	p.HeadroomBytes = p.MaxmemoryBytes - used
	p.ResidentBytes = scale(p.MaxmemoryBytes, w.Fragmentation)
	p.ForkBytes = scale(p.ResidentBytes, w.ForkShare)
	p.HostBytes = p.ResidentBytes + p.ForkBytes
	return p, nil
}

func scale(bytes int64, factor float64) int64 { return int64(float64(bytes) * factor) }

func wholeMebibytes(bytes int64) int64 { return (bytes + 1<<20 - 1) &^ (1<<20 - 1) }
