package rebuild

import (
	"crypto/rand"

	"github.com/rdtop/rdtop/collectors/value"
)

type hashState struct {
	// marker is a field of our own, there from the first field TTL to the end. Once fields can
	// expire the length proves nothing, but the marker goes only with the whole key.
	marker      string
	droppedTTLs int64
}

// DroppedFieldTTLs returns how many fields were written without their TTLs, because the
// destination has none.
func (b *Builder) DroppedFieldTTLs() int64 { return b.hash.droppedTTLs }

func (b *batch) addExpiring(part value.Part) {
	var pairs []string
	var expiries []int64
	for i := 0; i < len(part.Items); i += 3 {
		if at := part.Number(i+2) + b.options.Shift; at > b.options.Now {
			pairs, expiries = append(pairs, part.Items[i], part.Items[i+1]), append(expiries, at)
		}
	}
	if len(pairs) == 0 {
		return
	}
	if b.options.FieldTTLs && b.hash.marker == "" {
		b.hash.marker = "rdtop:" + rand.Text()
		b.send(b.countNew, "hset", b.key, b.hash.marker, "")
		b.send(b.isLength, "hlen", b.key)
	}
	b.send(b.countNew, withItems(pairs, "hset", b.key)...)
	if !b.options.FieldTTLs {
		b.hash.droppedTTLs += int64(len(expiries))
		return
	}
	var fields []string
	for i, at := range expiries {
		fields = append(fields, pairs[2*i])
		if i+1 == len(expiries) || expiries[i+1] != at {
			b.send(nil, withItems(fields, "hpexpireat", b.key, at, "fields", len(fields))...)
			fields = fields[:0]
		}
	}
}

func (b *batch) checkHash() {
	builder, marker := b.Builder, b.hash.marker
	if marker == "" {
		b.send(func(reply any) bool {
			if builder.length == 0 {
				builder.fail(ErrExpired)
			}
			return builder.isLength(reply)
		}, "hlen", b.key)
		return
	}
	// The length goes first: after the marker, an evicted hash would pass for an expired one.
	var onlyMarker bool
	b.send(func(reply any) bool {
		onlyMarker = reply == any(int64(1))
		return true
	}, "hlen", b.key)
	b.send(func(reply any) bool {
		whole := reply == any(int64(1))
		if whole && onlyMarker {
			builder.fail(ErrExpired)
		}
		return whole
	}, "hdel", b.key, marker)
}
