package journal

import "encoding/binary"

// A payload is a row of fields: integers as signed varints, and bytes after their length.

func appendInts(buffer []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		buffer = binary.AppendVarint(buffer, n)
	}
	return buffer
}

func appendText[T ~string](buffer []byte, text T) []byte {
	return append(appendInts(buffer, int64(len(text))), text...)
}

func asInt(flag bool) int64 {
	if flag {
		return 1
	}
	return 0
}

// fields reads a payload. After a malformed field it gives zeros, and err reports it.
type fields struct {
	rest      []byte
	malformed bool
}

func (f *fields) int() int64 {
	n, size := binary.Varint(f.rest)
	if size <= 0 {
		f.rest, f.malformed = nil, true
		return 0
	}
	f.rest = f.rest[size:]
	return n
}

func (f *fields) text() string {
	length := f.int()
	if length < 0 || length > int64(len(f.rest)) {
		f.rest, f.malformed = nil, true
		return ""
	}
	text := string(f.rest[:length])
	f.rest = f.rest[length:]
	return text
}

func (f *fields) more() bool { return len(f.rest) > 0 }

func (f *fields) err() error {
	if f.malformed {
		return ErrDamaged
	}
	return nil
}
