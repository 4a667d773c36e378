// Package journal reads and writes a job's two files: the plan, a frozen list of keys, and
// the journal, which holds the undo log and what became of each key. docs/formats.md
// describes both.
package journal

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"os"
	"slices"
)

const (
	magic   = "RDTOP"
	version = 1
	// A file starts with the magic, a byte for its role, and the version in two bytes.
	preambleSize = len(magic) + 3
	// A frame starts with its kind, the payload's length and checksum, and a checksum of those.
	headerSize = 13
	bufferSize = 256 << 10
)

type role byte

const (
	planRole    role = 'P'
	journalRole role = 'J'
)

type kind byte

// Offset is the position of a frame in its file. No frame is at offset 0.
type Offset int64

type frame struct {
	at      Offset
	kind    kind
	payload []byte
}

func (f frame) end() Offset { return f.at + headerSize + Offset(len(f.payload)) }

// ErrDamaged means that stored bytes fail their checksum or are missing.
var ErrDamaged = errors.New("the stored copy is damaged")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func preamble(r role) []byte {
	return binary.LittleEndian.AppendUint16(append([]byte(magic), byte(r)), version)
}

// open opens a file and checks its preamble.
func open(path string, r role, flag int) (*os.File, error) {
	file, err := os.OpenFile(path, flag, 0o600)
	if err != nil {
		return nil, err
	}
	got, want := make([]byte, preambleSize), preamble(r)
	_, err = file.ReadAt(got, 0)
	switch {
	case err != nil || !slices.Equal(got[:len(magic)+1], want[:len(magic)+1]):
		err = fmt.Errorf("%s: %w", path, ErrDamaged)
	case !slices.Equal(got, want):
		err = fmt.Errorf("%s has format %d, and this rdtop reads %d: upgrade rdtop",
			path, binary.LittleEndian.Uint16(got[len(magic)+1:]), version)
	default:
		return file, nil
	}
	return nil, errors.Join(err, file.Close())
}

// headerSum is seeded with the frame's offset, so that a frame inside a saved value is never
// taken for one of the file's own.
func headerSum(header []byte, at Offset) uint32 {
	return crc32.Update(uint32(at), castagnoli, header[:headerSize-4])
}

// appendFrame adds a frame, whose payload fill appends, to a buffer that will be written at base.
func appendFrame(buffer []byte, base Offset, k kind, fill func([]byte) []byte) []byte {
	start := len(buffer)
	buffer = fill(append(buffer, make([]byte, headerSize)...))
	header, payload := buffer[start:start+headerSize], buffer[start+headerSize:]
	header[0] = byte(k)
	binary.LittleEndian.PutUint32(header[1:], uint32(len(payload)))
	binary.LittleEndian.PutUint32(header[5:], crc32.Checksum(payload, castagnoli))
	binary.LittleEndian.PutUint32(header[9:], headerSum(header, base+Offset(start)))
	return buffer
}

func parseHeader(header []byte, at Offset) (k kind, length int, sum uint32, valid bool) {
	k, length = kind(header[0]), int(binary.LittleEndian.Uint32(header[1:]))
	valid = k != 0 && binary.LittleEndian.Uint32(header[9:]) == headerSum(header, at)
	return k, length, binary.LittleEndian.Uint32(header[5:]), valid
}

// frames yields the whole frames between two offsets, passing over a torn tail and any damage.
// A payload is valid until the next one is yielded.
func frames(file io.ReaderAt, from, to Offset) iter.Seq2[frame, error] {
	return func(yield func(frame, error) bool) {
		reader := bufio.NewReaderSize(io.NewSectionReader(file, int64(from), int64(to-from)), min(bufferSize, int(to-from)))
		var payload []byte
		for at := from; at+headerSize <= to; {
			header, err := reader.Peek(headerSize)
			if err != nil {
				yield(frame{}, err)
				return
			}
			k, length, sum, valid := parseHeader(header, at)
			if !valid || at+headerSize+Offset(length) > to {
				_, _ = reader.Discard(1)
				at++
				continue
			}
			_, _ = reader.Discard(headerSize)
			payload = slices.Grow(payload[:0], length)[:length]
			if _, err := io.ReadFull(reader, payload); err != nil {
				yield(frame{}, err)
				return
			}
			found := frame{at: at, kind: k, payload: payload}
			if crc32.Checksum(payload, castagnoli) == sum && !yield(found, nil) {
				return
			}
			at = found.end()
		}
	}
}

// frameAt reads the frame of the given kind and size, header included, at an offset.
func frameAt(file io.ReaderAt, place Place, want kind) (frame, error) {
	whole := make([]byte, max(place.Size, headerSize))
	if _, err := file.ReadAt(whole, int64(place.At)); err != nil && !errors.Is(err, io.EOF) {
		return frame{}, err
	}
	k, _, sum, valid := parseHeader(whole, place.At)
	if !valid || k != want || crc32.Checksum(whole[headerSize:], castagnoli) != sum {
		return frame{}, ErrDamaged
	}
	return frame{at: place.At, kind: k, payload: whole[headerSize:]}, nil
}

// Place is where a frame is, and its size with the header. The zero Place is nowhere.
type Place struct {
	At   Offset
	Size int64
}

func (f frame) place() Place { return Place{At: f.at, Size: int64(f.end() - f.at)} }

func sizeOf(file *os.File) (Offset, error) {
	stat, err := file.Stat()
	if err != nil {
		return 0, err
	}
	return Offset(stat.Size()), nil
}
