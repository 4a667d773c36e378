package rdb

import "encoding/binary"

const (
	// tapeSize is the most that is kept of a value for its preview.
	tapeSize = 1 << 20
	// tapeExpansion is the most that the compressed strings on a tape may grow to.
	tapeExpansion = 4 << 20
	// tapeItems is the most elements, or nodes of a list or a stream, that are kept.
	tapeItems = 256
)

// tape keeps the start of a value, so that a collection of any size can be cut down to one
// that is safe to decode. Its methods do nothing on a nil tape.
type tape struct {
	// start is the value's offset in the dump. The other offsets are counted from it.
	start int64
	data  []byte
	// The collection's count lies from countAt to itemsAt. Its first kept items end at end.
	countAt, itemsAt, end int64
	counted, closed       bool
	kept                  uint32
}

// record adds what the reader has passed over of its current block.
func (t *tape) record(r *reader) {
	if t == nil || len(t.data) >= tapeSize {
		return
	}
	unseen := r.data[max(t.start+int64(len(t.data))-r.offset, 0):r.at]
	t.data = append(t.data, unseen[:min(len(unseen), tapeSize-len(t.data))]...)
}

// endAfterItem makes the current item the last one kept. hdt3213/rdb fails on a list in which
// anything follows an item that has a node to itself.
func (t *tape) endAfterItem() {
	if t != nil {
		t.closed = true
	}
}

// items is repeat for the elements or nodes of a value, which a tape may cut short.
func (s *skimmer) items(item func()) int64 {
	t := s.tape
	if t == nil {
		return s.repeat(item)
	}
	t.counted, t.countAt = true, s.position()-t.start
	return s.repeat(func() {
		if t.itemsAt == 0 {
			t.itemsAt = s.position() - t.start
		}
		wasOpen := !t.closed
		item()
		end := s.position() - t.start
		t.closed = t.closed || t.kept == tapeItems-1
		if !wasOpen || s.exotic || end > tapeSize || s.expansion > tapeExpansion {
			t.closed = true
			return
		}
		t.kept, t.end = t.kept+1, end
	})
}

// excerpt returns the value that was just measured, cut down to the items that were kept, and
// the type byte to read it by. It returns false if nothing can be decoded safely.
func (s *skimmer) excerpt(kind byte) (byte, []byte, bool) {
	t := s.tape
	t.record(&s.reader)
	if !t.counted {
		fits := s.position()-t.start <= tapeSize && s.expansion <= tapeExpansion
		return kind, t.data, fits && !s.exotic && layouts[kind].packing != nil
	}
	if t.kept == 0 {
		return kind, nil, false
	}
	value := append([]byte(nil), t.data[:t.countAt]...)
	value = binary.BigEndian.AppendUint32(append(value, 0x80), t.kept)
	value = append(value, t.data[t.itemsAt:t.end]...)
	if layouts[kind] == streamLayout {
		// Every format stores entries alike. The oldest needs only a length, a last id and no groups.
		return kindStream1, append(value, 0, 0, 0, 0), true
	}
	return kind, value, true
}
