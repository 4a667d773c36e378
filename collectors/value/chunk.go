// Package value holds the value of any core type in a form that no server version owns: a
// sequence of bounded chunks. It reads them from a server or decodes them from a DUMP payload,
// and never writes.
package value

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// chunkFormat is the first byte of a stored chunk.
const chunkFormat = 1

// itemOverhead is about what the protocol adds to each item of a reply or a command.
const itemOverhead = 10

// ErrDamaged means that bytes are not a chunk.
var ErrDamaged = errors.New("damaged chunk")

// Chunk is a bounded piece of one value. A value is its chunks in order, and has at least one.
//
// Its stored form, in which every count and length is an unsigned varint, is:
//
//	chunk = format (1 byte, now 1)  count of parts  part...
//	part  = kind (1 byte)  count of items  item...
//	item  = length  bytes
//
// [Kind] says what the items of a part mean. The checksum is left to the file that holds it.
type Chunk struct{ Parts []Part }

// Size returns about how many bytes the chunk takes on the wire, which is no less than it
// takes when stored.
func (c Chunk) Size() int64 {
	var size int64
	for _, part := range c.Parts {
		size += itemOverhead + sizeOf(part.Items)
	}
	return size
}

func sizeOf(items []string) int64 {
	size := int64(len(items)) * itemOverhead
	for _, item := range items {
		size += int64(len(item))
	}
	return size
}

// AppendBinary implements [encoding.BinaryAppender]. It never fails.
func (c Chunk) AppendBinary(stored []byte) ([]byte, error) {
	stored = binary.AppendUvarint(append(stored, chunkFormat), uint64(len(c.Parts)))
	for _, part := range c.Parts {
		stored = binary.AppendUvarint(append(stored, byte(part.Kind)), uint64(len(part.Items)))
		for _, item := range part.Items {
			stored = appendItem(stored, item)
		}
	}
	return stored, nil
}

func appendItem(stored []byte, item string) []byte {
	return append(binary.AppendUvarint(stored, uint64(len(item))), item...)
}

// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. It accepts only one whole,
// well-formed chunk, and allocates in proportion to the input whatever its counts claim.
func (c *Chunk) UnmarshalBinary(stored []byte) error {
	if len(stored) == 0 {
		return fmt.Errorf("%w: it is empty", ErrDamaged)
	}
	if stored[0] != chunkFormat {
		return fmt.Errorf("%w, or one from a newer rdtop: format %d", ErrDamaged, stored[0])
	}
	in := chunkParser{stored: stored, text: string(stored), at: 1}
	var parts []Part
	for range in.count() {
		part := in.part()
		if in.failed || !part.wellFormed() || len(parts) > 0 && part.Kind.Type() != parts[0].Kind.Type() {
			return fmt.Errorf("%w: bad part before byte %d", ErrDamaged, in.at)
		}
		parts = append(parts, part)
	}
	if len(parts) == 0 || in.at != len(stored) {
		return fmt.Errorf("%w: its parts end at byte %d of %d", ErrDamaged, in.at, len(stored))
	}
	c.Parts = parts
	return nil
}

// chunkParser cuts items out of one copy of the input.
type chunkParser struct {
	stored []byte
	text   string
	at     int
	failed bool
}

// count reads a count or a length, neither of which can exceed the bytes that are left.
func (p *chunkParser) count() int {
	n, width := binary.Uvarint(p.stored[p.at:])
	if width <= 0 || n > uint64(len(p.stored)-p.at-width) {
		p.failed = true
		return 0
	}
	p.at += width
	return int(n)
}

func (p *chunkParser) part() Part {
	if p.at == len(p.stored) {
		p.failed = true
		return Part{}
	}
	part := Part{Kind: Kind(p.stored[p.at])}
	p.at++
	part.Items = make([]string, p.count())
	for i := range part.Items {
		length := p.count()
		part.Items[i] = p.text[p.at : p.at+length]
		p.at += length
	}
	return part
}
