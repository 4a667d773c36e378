package keyspace

import "time"

// expiryHorizon is how many minutes ahead expiries are charted: a little over a month.
const expiryHorizon = 32 * 24 * 60

// Expiry tells how many bytes expire in each minute of the coming month.
type Expiry struct {
	// From is the start of the first minute, on the server's clock.
	From  time.Time
	Bytes []int64
}

type expiryCalendar struct {
	firstMinute int64
	bytes       []int64
}

func (c *expiryCalendar) add(r *Record) {
	if !r.HasTTL() || r.TTL <= 0 {
		return
	}
	if c.bytes == nil {
		c.firstMinute, c.bytes = (r.ExpiresAt-r.TTL)/minuteMillis, make([]int64, 1, expiryHorizon)
	}
	if minute := max(0, r.ExpiresAt/minuteMillis-c.firstMinute); minute < expiryHorizon {
		c.bytes = c.bytes[:max(len(c.bytes), int(minute)+1)]
		c.bytes[minute] += r.Bytes
	}
}

func (c *expiryCalendar) times(factor float64) Expiry {
	expiry := Expiry{From: time.UnixMilli(c.firstMinute * minuteMillis), Bytes: make([]int64, len(c.bytes))}
	for minute, bytes := range c.bytes {
		expiry.Bytes[minute] = int64(float64(bytes) * factor)
	}
	return expiry
}
