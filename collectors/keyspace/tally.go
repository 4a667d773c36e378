package keyspace

// Tally counts some keys.
type Tally struct {
	Keys       int64 `json:"keys"`
	Bytes      int64 `json:"bytes"`
	NoTTLKeys  int64 `json:"no_ttl_keys"`
	NoTTLBytes int64 `json:"no_ttl_bytes"`
	// ExpiredKeys were past their TTL when the dump was written.
	ExpiredKeys int64 `json:"expired_keys,omitempty"`
}

// Plus returns the sum of two tallies.
func (t Tally) Plus(o Tally) Tally {
	return Tally{t.Keys + o.Keys, t.Bytes + o.Bytes, t.NoTTLKeys + o.NoTTLKeys, t.NoTTLBytes + o.NoTTLBytes, t.ExpiredKeys + o.ExpiredKeys}
}

// Minus returns the change from an earlier tally to this one.
func (t Tally) Minus(o Tally) Tally {
	return Tally{t.Keys - o.Keys, t.Bytes - o.Bytes, t.NoTTLKeys - o.NoTTLKeys, t.NoTTLBytes - o.NoTTLBytes, t.ExpiredKeys - o.ExpiredKeys}
}

// NoTTLShare returns the share of the bytes that keys without a TTL hold, from 0 to 1.
func (t Tally) NoTTLShare() float64 {
	if t.Bytes == 0 {
		return float64(t.NoTTLKeys) / float64(max(t.Keys, 1))
	}
	return float64(t.NoTTLBytes) / float64(t.Bytes)
}

func (t *Tally) add(r *Record) {
	t.Keys++
	t.Bytes += r.Bytes
	if !r.HasTTL() {
		t.NoTTLKeys++
		t.NoTTLBytes += r.Bytes
	} else if r.TTL <= 0 {
		t.ExpiredKeys++
	}
}

func (t Tally) withoutTTL() Tally {
	return Tally{Keys: t.NoTTLKeys, Bytes: t.NoTTLBytes, NoTTLKeys: t.NoTTLKeys, NoTTLBytes: t.NoTTLBytes}
}

func (t Tally) times(factor float64) Tally {
	if factor == 1 {
		return t
	}
	scale := func(n int64) int64 { return int64(float64(n)*factor + 0.5) }
	return Tally{scale(t.Keys), scale(t.Bytes), scale(t.NoTTLKeys), scale(t.NoTTLBytes), scale(t.ExpiredKeys)}
}
