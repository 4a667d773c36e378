// Package rdb reads a dump as a stream of records. Its skimmer finds and measures each key
// without building the value; hdt3213/rdb decodes the few values that are asked for.
package rdb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// ErrReadOnce is returned when a dump that came through a pipe is needed a second time.
var ErrReadOnce = errors.New("a dump from a pipe can be read only once: save it to a file first")

// Dump is an RDB file, plain or compressed with gzip or zstd. It holds nothing open between
// calls, except a pipe that is still to be read. It is safe for concurrent use.
type Dump struct {
	path   string
	header Header
	isPipe bool
	// waiting has read a pipe's header, and no further.
	waiting atomic.Pointer[pass]
}

// pass is one reading of a dump from its start.
type pass struct {
	skimmer
	// size is the file's, and unknown for a pipe.
	size keyspace.Maybe[int64]
	// epoch is when the dump was made, in Unix milliseconds, or the nearest thing to it.
	epoch int64
}

// Open reads the header of the dump at path, or on standard input for "-". On a pipe it
// waits for the writer.
func Open(path string) (*Dump, error) {
	d := &Dump{path: path}
	return d.adopt(d.start(context.Background()))
}

// OpenPipe is [Open] for a pipe that the caller has opened, and perhaps peeked at.
func OpenPipe(path string, pipe io.Reader) (*Dump, error) {
	d := &Dump{path: path}
	return d.adopt(d.begin(context.Background(), io.NopCloser(pipe), &pass{epoch: time.Now().UnixMilli()}))
}

// adopt takes the header from the first pass.
func (d *Dump) adopt(p *pass, err error) (*Dump, error) {
	if err != nil {
		return nil, err
	}
	d.header, d.isPipe = p.header, d.path == "-" || !p.size.Known
	if d.isPipe {
		d.waiting.Store(p)
	} else {
		p.feed.stop()
	}
	return d, nil
}

// Header returns what the dump says of itself.
func (d *Dump) Header() Header { return d.header }

// String names the dump for people.
func (d *Dump) String() string {
	if d.path == "-" {
		return "standard input"
	}
	return keyspace.Spell(d.path)
}

// start returns a pass that has read the header. The caller must stop its feed.
func (d *Dump) start(ctx context.Context) (*pass, error) {
	if d.isPipe {
		p := d.waiting.Swap(nil)
		if p == nil {
			return nil, ErrReadOnce
		}
		p.ctx = ctx
		return p, nil
	}
	file, info, err := d.openFile()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", d, err)
	}
	p := &pass{epoch: time.Now().UnixMilli()}
	if info.Mode().IsRegular() {
		p.size, p.epoch = keyspace.Some(info.Size()), info.ModTime().UnixMilli()
	}
	return d.begin(ctx, file, p)
}

func (d *Dump) begin(ctx context.Context, file io.ReadCloser, p *pass) (*pass, error) {
	p.feed, p.ctx = startFeed(file), ctx
	if err := p.readHeader(); err != nil {
		p.feed.stop()
		return nil, fmt.Errorf("%s: %w", d, err)
	}
	if !p.header.Created.IsZero() {
		p.epoch = p.header.Created.UnixMilli()
	}
	return p, nil
}

func (d *Dump) openFile() (io.ReadCloser, os.FileInfo, error) {
	if d.path == "-" {
		if term.IsTerminal(int(os.Stdin.Fd())) {
			return nil, nil, refusal("it is a terminal; pipe a dump in, or name a file")
		}
		info, err := os.Stdin.Stat()
		return io.NopCloser(os.Stdin), info, err
	}
	info, err := os.Stat(d.path)
	if err != nil {
		return nil, nil, errors.Unwrap(err)
	}
	if info.IsDir() {
		return nil, nil, refusal("it is a folder; name the .rdb file in it")
	}
	file, err := os.Open(d.path)
	return file, info, errors.Unwrap(err)
}

// value measures the value after nextKey, and reports whether the record is whole.
func (p *pass) value(kind byte, r *keyspace.Record) bool {
	p.measure(kind, r)
	if r.HasTTL() {
		r.TTL = r.ExpiresAt - p.epoch
	}
	return p.ok()
}
