package rdb

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// maxLength is above any true length or count, and low enough for sums of them not to overflow.
const maxLength = 1 << 40

var errTruncated = errors.New("it ends early")

// DamageError says where and why reading a dump stopped.
type DamageError struct {
	// Offset counts bytes after any decompression.
	Offset int64
	Cause  error
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("cannot read the dump past byte %d: %v", e.Offset, e.Cause)
}

func (e *DamageError) Unwrap() error { return e.Cause }

// reader takes bytes and numbers from a feed, or from one block in memory. Its first error
// sticks, and it gives zeros from then on, so only loops need to check for one.
type reader struct {
	block
	at int
	// failure is a [*DamageError], or the context's error.
	failure error

	feed *feed
	ctx  context.Context
	// joined holds bytes that lay across blocks.
	joined []byte
	// tape, if set, keeps a copy of what is read.
	tape *tape
}

func inMemory(data []byte) reader { return reader{block: block{data: data, err: io.EOF}} }

func (r *reader) ok() bool { return r.failure == nil }

func (r *reader) position() int64 { return r.offset + int64(r.at) }

func (r *reader) fail(cause error) { r.halt(&DamageError{Offset: r.position(), Cause: cause}) }

func (r *reader) failf(format string, args ...any) { r.fail(fmt.Errorf(format, args...)) }

func (r *reader) halt(err error) {
	if r.ok() {
		r.failure, r.data = err, r.data[:r.at]
	}
}

// more reports whether there is another byte, moving on to the next block if need be.
func (r *reader) more() bool {
	for r.ok() && r.at == len(r.data) {
		if r.err != nil {
			if !errors.Is(r.err, io.EOF) && !errors.Is(r.err, io.ErrUnexpectedEOF) {
				r.fail(r.err)
			}
			return false
		}
		r.nextBlock()
	}
	return r.ok()
}

func (r *reader) nextBlock() {
	if err := r.ctx.Err(); err != nil {
		r.halt(err)
		return
	}
	select {
	case <-r.ctx.Done():
		r.halt(r.ctx.Err())
	case next := <-r.feed.full:
		r.tape.record(r)
		if r.data != nil {
			r.feed.free <- r.data
		}
		r.block, r.at = next, 0
	}
}

// some returns between 1 and n bytes, or none after a failure.
func (r *reader) some(n int64) []byte {
	if !r.more() {
		r.fail(errTruncated)
		return nil
	}
	start := r.at
	r.at += int(min(n, int64(len(r.data)-start)))
	return r.data[start:r.at]
}

// take returns the next n bytes, which are valid until the next read. After a failure it
// returns zeros, enough for any number or id. Memory grows with the bytes found, not with n.
func (r *reader) take(n int64) []byte {
	if n <= int64(len(r.data)-r.at) {
		r.at += int(n)
		return r.data[r.at-int(n) : r.at]
	}
	r.joined = r.joined[:0]
	for int64(len(r.joined)) < n {
		r.joined = append(r.joined, r.some(n-int64(len(r.joined)))...)
		if !r.ok() {
			return make([]byte, min(n, 16))
		}
	}
	return r.joined
}

func (r *reader) skip(n int64) {
	if n <= int64(len(r.data)-r.at) {
		r.at += int(n)
		return
	}
	for n > 0 && r.ok() {
		n -= int64(len(r.some(n)))
	}
}

func (r *reader) byte() byte {
	if r.at < len(r.data) {
		r.at++
		return r.data[r.at-1]
	}
	return r.take(1)[0]
}

func (r *reader) uint64() uint64 { return binary.LittleEndian.Uint64(r.take(8)) }

// number reads a length-encoded number of any size.
func (r *reader) number() uint64 { return r.numberFrom(r.byte()) }

func (r *reader) numberFrom(first byte) uint64 {
	switch {
	case first < 0x40:
		return uint64(first)
	case first < 0x80:
		return uint64(first&0x3f)<<8 | uint64(r.byte())
	case first == 0x80:
		return uint64(binary.BigEndian.Uint32(r.take(4)))
	case first == 0x81:
		return binary.BigEndian.Uint64(r.take(8))
	}
	r.failf("%#x does not start a length", first)
	return 0
}

// length reads a number that counts bytes or items.
func (r *reader) length() int64 { return r.lengthFrom(r.byte()) }

func (r *reader) lengthFrom(first byte) int64 {
	n := r.numberFrom(first)
	if n > maxLength {
		r.failf("a length of %d is impossible", n)
		return 0
	}
	return int64(n)
}

func (r *reader) skipNumbers(n int) {
	for range n {
		r.number()
	}
}

// repeat reads a count, calls item that many times or until a failure, and returns the count.
func (r *reader) repeat(item func()) int64 {
	count := r.length()
	for i := int64(0); i < count && r.ok(); i++ {
		item()
	}
	return count
}
