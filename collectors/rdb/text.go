package rdb

import (
	"encoding/binary"
	"slices"
	"strconv"
)

const (
	// maxHeld is the longest name, or packed collection, that is ever held whole.
	maxHeld = 16 << 20
	// maxExpansion is the most that LZF can make of one byte.
	maxExpansion = 88
)

// text is the header of a string whose bytes are still to be read or skipped.
type text struct {
	// length is the string's own; stored is how many bytes of the dump are left of it.
	length, stored int64
	form           textForm
}

type textForm uint8

const (
	plain textForm = iota
	compressed
	// integer text was in the header. Its digits are in the skimmer's buffer.
	integer
)

func (s *skimmer) textHeader() text {
	var number int64
	switch first := s.byte(); first {
	case 0xc0:
		number = int64(int8(s.byte()))
	case 0xc1:
		number = int64(int16(binary.LittleEndian.Uint16(s.take(2))))
	case 0xc2:
		number = int64(int32(binary.LittleEndian.Uint32(s.take(4))))
	case 0xc3:
		t := text{stored: s.length(), length: s.length(), form: compressed}
		if t.length > t.stored*maxExpansion {
			s.failf("%d compressed bytes cannot hold %d", t.stored, t.length)
			return text{}
		}
		s.expansion += t.length
		return t
	default:
		length := s.lengthFrom(first)
		return text{length: length, stored: length}
	}
	s.buffer = strconv.AppendInt(s.buffer[:0], number, 10)
	return text{length: int64(len(s.buffer)), form: integer}
}

// skipText passes over a string, and returns its length.
func (s *skimmer) skipText() int64 {
	t := s.textHeader()
	s.skip(t.stored)
	return t.length
}

// head passes over a string, and returns up to limit bytes from its start, which are valid
// until the next read. Only that much is decompressed. After a failure it returns nothing.
func (s *skimmer) head(t text, limit int64) []byte {
	wanted := min(t.length, limit)
	var head []byte
	switch t.form {
	case integer:
		head = s.buffer[:wanted]
	case plain:
		if head = s.take(wanted); wanted < t.length {
			s.buffer = append(s.buffer[:0], head...)
			head = s.buffer
			s.skip(t.length - wanted)
		}
	case compressed:
		// At worst LZF spends two bytes on one, and ends in the middle of a run of 32.
		needed := min(t.stored, 2*wanted+33)
		if source := s.take(needed); s.ok() {
			s.buffer = slices.Grow(s.buffer[:0], int(wanted))
			head = s.buffer[:wanted]
			if !expand(head, source) {
				s.failf("a compressed string is corrupt")
			}
		}
		s.skip(t.stored - needed)
	}
	if !s.ok() {
		return nil
	}
	return head
}

// expand fills out with the start of what the LZF data holds, and reports whether it could.
// The library's decoder can neither stop early nor reuse a buffer.
func expand(out, data []byte) bool {
	for filled := 0; filled < len(out); {
		if len(data) < 2 {
			return false
		}
		control := int(data[0])
		if control < 32 {
			if len(data) < control+2 {
				return false
			}
			filled += copy(out[filled:], data[1:control+2])
			data = data[control+2:]
			continue
		}
		run := control>>5 + 2
		if control>>5 == 7 && len(data) > 2 {
			run, data = run+int(data[1]), data[1:]
		}
		from := filled - (control&31)<<8 - int(data[1]) - 1
		if from < 0 {
			return false
		}
		for end := min(filled+run, len(out)); filled < end; {
			filled += copy(out[filled:end], out[from:filled])
		}
		data = data[2:]
	}
	return true
}

// isInteger reports whether a server would store the bytes as a 64-bit number.
func isInteger(value []byte) bool {
	for i, c := range value {
		if (c < '0' || c > '9') && (c != '-' || i > 0) {
			return false
		}
	}
	number, err := strconv.ParseInt(string(value), 10, 64)
	var digits [maxDigits]byte
	return err == nil && string(strconv.AppendInt(digits[:0], number, 10)) == string(value)
}

// maxDigits is the length of the longest 64-bit number.
const maxDigits = 20
