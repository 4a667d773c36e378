package rebuild

import (
	"strings"
	"sync"
	"syscall"
)

const (
	// maxZeroed is the longest string that a server fills with zeros in a few milliseconds.
	maxZeroed = 4 << 20
	// maxUpload is the longest argument that a server takes by default.
	maxUpload = 512 << 20
)

// zeros is mapped and never written, so it takes no memory. It is nil if it cannot be mapped.
var zeros = sync.OnceValue(func() []byte {
	mapped, _ := syscall.Mmap(-1, 0, maxUpload, syscall.PROT_READ, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	return mapped
})

type stringState struct {
	written int64
	// witness is the first byte that is not zero. SETRANGE pads an evicted string with zeros,
	// which can give it the right length again, but not this byte.
	witness   string
	witnessAt int64
}

func (b *batch) addBytes(total int64, piece string) {
	state := &b.text
	b.length = total
	at := state.written
	state.written += int64(len(piece))
	if at == 0 && state.written == total {
		b.send(nil, "set", b.key, piece)
		return
	}
	if at == 0 {
		b.reserve(total)
	}
	b.send(b.isLength, "setrange", b.key, at, piece)
	if rest := strings.TrimLeft(piece, "\x00"); state.witness == "" && rest != "" {
		state.witness, state.witnessAt = strings.Clone(rest[:1]), state.written-int64(len(rest))
	}
}

// reserve gives a string its whole length at once: one that grows is copied again and again,
// for over 100 ms each time at 128 MB. A server reads a long argument a little at a time and
// keeps the buffer as the value, so an upload blocks nobody. Without one, the server blocks
// once, for about half a millisecond a megabyte.
func (b *batch) reserve(total int64) {
	if b.options.Upload && total > maxZeroed && total <= int64(len(zeros())) {
		b.send(nil, "set", b.key, zeros()[:total])
	} else {
		b.send(b.isLength, "setrange", b.key, total-1, "\x00")
	}
}

func (b *batch) checkString() {
	switch state := b.text; {
	case state.written != b.length:
		b.fail(ErrNotWhole)
	case b.length == 0:
		b.send(equals[int64](1), "exists", b.key)
	case state.witness != "":
		b.send(equals(state.witness), "getrange", b.key, state.witnessAt, state.witnessAt)
	default:
		b.send(b.isLength, "strlen", b.key)
	}
}
