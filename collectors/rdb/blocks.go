package rdb

import (
	"bufio"
	"bytes"
	"hash/crc64"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

const (
	// blockSize is large because crc64 builds its fast tables anew on each call, and small
	// enough for a block to stay in the processor's cache.
	blockSize      = 256 << 10
	blocksInFlight = 4
	// maxZstdWindow is the most that the zstd command accepts without an extra flag.
	maxZstdWindow = 128 << 20
)

var jonesTable = crc64.MakeTable(0x95ac9329ac4bc9b5)

// checksum extends Redis's CRC-64, which unlike Go's inverts neither its input nor its output.
func checksum(sum uint64, data []byte) uint64 { return ^crc64.Update(^sum, jonesTable, data) }

// block is a stretch of a dump, after any decompression.
type block struct {
	data []byte
	// offset and sum are the length and the checksum of all that came before.
	offset int64
	sum    uint64
	// stored is how much of the file had been read when the block was full.
	stored int64
	// err says why nothing follows this block, and is nil if something may.
	err error
}

// feed reads, decompresses and checksums blocks ahead of the skimmer, on a goroutine of its own.
type feed struct {
	full chan block
	free chan []byte
	quit chan struct{}
}

// startFeed takes over the file, and closes it at its end or after stop.
func startFeed(file io.ReadCloser) *feed {
	f := &feed{full: make(chan block, blocksInFlight), free: make(chan []byte, blocksInFlight), quit: make(chan struct{})}
	for range blocksInFlight {
		f.free <- nil
	}
	go func() {
		defer func() { _ = file.Close() }()
		f.run(&countingReader{Reader: file})
	}()
	return f
}

func (f *feed) stop() { close(f.quit) }

func (f *feed) run(file *countingReader) {
	source, err := decompress(bufio.NewReader(file))
	if err != nil {
		f.full <- block{stored: file.count, err: err}
		return
	}
	defer func() { _ = source.Close() }()
	var next block
	for next.err == nil {
		select {
		case <-f.quit:
			return
		case next.data = <-f.free:
		}
		if next.data == nil {
			next.data = make([]byte, blockSize)
		}
		var n int
		n, next.err = io.ReadFull(source, next.data[:blockSize])
		next.data, next.stored = next.data[:n], file.count
		sum := checksum(next.sum, next.data)
		f.full <- next
		next.offset, next.sum = next.offset+int64(n), sum
	}
}

func decompress(file *bufio.Reader) (io.ReadCloser, error) {
	switch magic, _ := file.Peek(4); {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		return gzip.NewReader(file)
	case bytes.Equal(magic, []byte("\x28\xb5\x2f\xfd")), bytes.HasSuffix(magic, []byte("\x2a\x4d\x18")):
		decoder, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	default:
		return io.NopCloser(file), nil
	}
}

type countingReader struct {
	io.Reader
	count int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.count += int64(n)
	return n, err
}
