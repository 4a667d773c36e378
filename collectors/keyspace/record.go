// Package keyspace describes keys and sums them up: records, selectors, the group tree and
// the biggest keys. It does no I/O, so a live server and a dump give the same answers.
package keyspace

import "time"

// Record is what is known of one key.
type Record struct {
	// Name may share memory with the rest of its batch: clone it before keeping it.
	Name Name
	DB   int
	// Node is the address of the cluster primary that owns the key, or empty outside a cluster.
	Node string
	// Bytes is the key's size as MEMORY USAGE reports it, or an estimate of that.
	Bytes int64
	// Used estimates what the key really adds to used_memory. Only a dump knows it.
	Used Maybe[int64]
	// ExpiresAt is in Unix milliseconds on the server's clock, and 0 for a key without a TTL.
	ExpiresAt int64
	// TTL is in milliseconds, and means nothing when ExpiresAt is 0. In a dump it is counted
	// from the dump's creation, so it is zero or less for a key that had already expired.
	TTL int64

	// Type and Encoding are empty when unknown.
	Type     Type
	Encoding string
	// Elements is the length of a string, or the number of members of a collection.
	Elements Maybe[int64]
	// Largest is the length of the longest element.
	Largest Maybe[int64]
	Idle    Maybe[time.Duration]
	// Frequency is the logarithmic LFU counter.
	Frequency Maybe[uint8]
	// Sampled marks a key that was examined in detail regardless of its size. Only such keys
	// are a fair sample of types and idle times.
	Sampled bool
}

// HasTTL reports whether the key will expire by itself.
func (r *Record) HasTTL() bool { return r.ExpiresAt != 0 }

// Key returns the record's database and name.
func (r *Record) Key() Key { return Key{DB: r.DB, Name: r.Name} }

// Key names a key on a server.
type Key struct {
	DB   int
	Name Name
}
