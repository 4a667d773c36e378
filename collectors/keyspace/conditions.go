package keyspace

import "time"

// Conditions narrow a selection. A job stores them, and checks them again with each write.
type Conditions struct {
	NoTTL   bool          `json:"no_ttl,omitempty"`
	Type    Type          `json:"type,omitempty"`
	Idle    time.Duration `json:"idle_ns,omitempty"`
	MinSize int64         `json:"min_size,omitempty"`
}

// Match reports whether the record meets every condition. An unknown figure meets none.
func (c Conditions) Match(r *Record) bool {
	return (!c.NoTTL || !r.HasTTL()) &&
		(c.Type == "" || r.Type == c.Type) &&
		(c.Idle == 0 || r.Idle.Known && r.Idle.Value >= c.Idle) &&
		r.Bytes >= c.MinSize
}
