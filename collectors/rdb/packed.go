package rdb

import (
	"encoding/binary"
	"math/bits"
)

// packing is a way to hold many items in one string.
type packing struct {
	name string
	// headerSize bytes come before the first item.
	headerSize int
	// count returns the number of items if the header knows it, and whether the header fits
	// a string of that size.
	count func(header []byte, size int64) (items int64, known, sound bool)
	// item reads the item at the start of data, which is never empty. Its size is 0 if it is
	// malformed, and may be more than there is.
	item func(data, header []byte, index int64) item
	// terminated packings end in a byte of 255.
	terminated bool
}

// item is one entry of a packed string.
type item struct {
	// size is the room it takes; length is how long it is as text.
	size, length int64
	number       int64
	// exotic marks a form that hdt3213/rdb misreads.
	exotic bool
}

var (
	listpack = &packing{name: "listpack", headerSize: 6, count: countInLastTwoBytes, item: listpackItem, terminated: true}
	ziplist  = &packing{name: "ziplist", headerSize: 10, count: countInLastTwoBytes, item: ziplistItem, terminated: true}
	intset   = &packing{name: "intset", headerSize: 8, count: intsetCount, item: intsetItem}
	zipmap   = &packing{name: "zipmap", headerSize: 1, count: zipmapCount, item: zipmapItem, terminated: true}
)

func countInLastTwoBytes(header []byte, size int64) (items int64, known, sound bool) {
	items = int64(binary.LittleEndian.Uint16(header[len(header)-2:]))
	return items, items < 0xffff, int64(binary.LittleEndian.Uint32(header)) == size
}

func intsetCount(header []byte, size int64) (items int64, known, sound bool) {
	width, items := int64(binary.LittleEndian.Uint32(header)), int64(binary.LittleEndian.Uint32(header[4:]))
	return items, true, (width == 2 || width == 4 || width == 8) && size == 8+width*items
}

func zipmapCount(header []byte, _ int64) (items int64, known, sound bool) {
	return 2 * int64(header[0]), header[0] < 254, true
}

func listpackItem(data, _ []byte, _ int64) item {
	var it item
	switch first := int64(data[0]); {
	case first < 0x80:
		it = numberItem(1, first)
	case first < 0xc0:
		it = textItem(1, first&0x3f)
	case first < 0xe0:
		it = numberItem(2, (first<<8|bigEndian(data[1:], 1))<<51>>51)
	case first < 0xf0:
		it = textItem(2, first&0x0f<<8|bigEndian(data[1:], 1))
	case first == 0xf0:
		it = textItem(5, int64(uint32(littleEndian(data[1:], 4))))
	case first <= 0xf4:
		width := [...]int64{2, 3, 4, 8}[first-0xf1]
		it = numberItem(1+width, littleEndian(data[1:], width))
	default:
		return item{}
	}
	// The size follows again, seven bits to a byte. When it just fills two or more bytes, some
	// servers put a zero before it and others do not.
	trailer := int64(bits.Len64(uint64(it.size))+6) / 7
	if trailer > 1 && it.size == 1<<(7*trailer)-1 && it.size < int64(len(data)) {
		if it.exotic = data[it.size] != 0; !it.exotic {
			trailer++
		}
	}
	it.size += trailer
	return it
}

func ziplistItem(data, _ []byte, _ int64) item {
	previous := int64(1)
	if data[0] == 0xfe {
		previous = 5
	}
	if int64(len(data)) <= previous {
		return item{}
	}
	first, rest, header := int64(data[previous]), data[previous+1:], previous+1
	var width int64
	switch {
	case first < 0x40:
		return textItem(header, first)
	case first < 0x80:
		return textItem(header+1, first&0x3f<<8|bigEndian(rest, 1))
	case first == 0x80:
		return textItem(header+4, bigEndian(rest, 4))
	case first > 0xf0 && first < 0xfe:
		return numberItem(header, first&0x0f-1)
	case first == 0xfe:
		width = 1
	case first >= 0xc0 && first&0x0f == 0:
		width = [...]int64{2, 4, 8, 3}[first>>4&3]
	default:
		return item{}
	}
	return numberItem(header+width, littleEndian(rest, width))
}

func intsetItem(data, header []byte, _ int64) item {
	return numberItem(int64(header[0]), littleEndian(data, int64(header[0])))
}

func zipmapItem(data, _ []byte, index int64) item {
	it := textItem(1, int64(data[0]))
	if data[0] == 254 {
		it = textItem(5, int64(uint32(littleEndian(data[1:], 4))))
	}
	if header := it.size - it.length; index%2 == 1 && header < int64(len(data)) {
		it.size += 1 + int64(data[header]) // a value has a count of spare bytes after it
	}
	it.exotic = data[0] >= 253
	return it
}

func textItem(header, length int64) item { return item{size: header + length, length: length} }

func numberItem(size, number int64) item {
	it := item{size: size, length: 1, number: number}
	if number < 0 {
		it.length++
	}
	for ; number <= -10 || number >= 10; number /= 10 {
		it.length++
	}
	return it
}

// littleEndian reads a signed number of width bytes, or of as many as there are.
func littleEndian(data []byte, width int64) int64 {
	var word [8]byte
	copy(word[8-width:], data)
	return int64(binary.LittleEndian.Uint64(word[:])) >> (64 - 8*width)
}

// bigEndian reads an unsigned number of width bytes, or of as many as there are.
func bigEndian(data []byte, width int64) int64 {
	var word [8]byte
	copy(word[8-width:], data)
	return int64(binary.BigEndian.Uint64(word[:]))
}

// walk visits each item of a whole packed string, and returns how many there are and whether
// they fill it exactly.
func (p *packing) walk(packed []byte, visit func(index int64, it item)) (items int64, sound bool) {
	header, data := packed[:p.headerSize], packed[p.headerSize:]
	if p.terminated {
		if len(data) == 0 || data[len(data)-1] != 0xff {
			return 0, false
		}
		data = data[:len(data)-1]
	}
	for ; len(data) > 0; items++ {
		it := p.item(data, header, items)
		if it.size == 0 || it.size > int64(len(data)) {
			return items, false
		}
		visit(items, it)
		data = data[it.size:]
	}
	return items, true
}
