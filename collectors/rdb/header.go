package rdb

import (
	"bytes"
	"cmp"
	"errors"
	"strconv"
	"time"

	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
)

const (
	magicSize = 9
	// The newest formats whose every byte is known.
	newestRedisFormat  = 14
	newestValkeyFormat = 80
	// maxFieldLength bounds the header's fields, which a file could make as long as it likes.
	maxFieldLength = 64
)

// ErrNotDump is wrapped by the error for a file that is not a dump at all.
var ErrNotDump = errors.New("not an RDB dump")

// Header is what a dump says of itself. Old formats say nothing but their number.
type Header struct {
	Format  int               `json:"format"`
	Flavour footprint.Flavour `json:"flavour"`
	// Version is the server's, spelt safely, or empty.
	Version string `json:"version"`
	// Created is zero if the dump does not say.
	Created    time.Time             `json:"created,omitzero"`
	UsedMemory keyspace.Maybe[int64] `json:"used_memory"`
	// AOFBase is set for the snapshot at the start of an append-only file.
	AOFBase bool `json:"aof_base"`

	// narrow is set by a 32-bit server.
	narrow bool
}

// Model returns the memory model of the server that wrote the dump.
func (h Header) Model() *footprint.Model {
	return footprint.New(h.Flavour, cmp.Or(h.Version, h.likelyVersion()))
}

// likelyVersion is for dumps that other tools wrote, which may not name a server.
func (h Header) likelyVersion() string {
	switch {
	case h.valkeyFormat():
		return "9.0"
	case h.Format < 10:
		return "6.2"
	default:
		return [...]string{"7.0", "7.2", "7.4", "8.6", "8.8"}[min(h.Format, newestRedisFormat)-10]
	}
}

// valkeyFormat reports whether type bytes from 22 up have Valkey's meanings. Valkey wrote
// Redis's format 11 until version 9.
func (h Header) valkeyFormat() bool { return h.Format >= newestValkeyFormat }

// isNewer reports whether the format may hold bytes that rdtop does not know.
func (h Header) isNewer() bool {
	return h.Format > newestRedisFormat && h.Format != newestValkeyFormat
}

// readHeader reads the magic and the fields that follow it. Only a wrong magic is an error:
// damage after that is for the stream to report.
func (s *skimmer) readHeader() error {
	switch {
	case s.more():
	case !s.ok():
		return s.readError()
	case s.stored > 0:
		return refusal("nothing comes out when it is decompressed; it may have been cut short")
	default:
		return refusal("it is empty")
	}
	magic := s.some(magicSize)
	digits, isRedis := bytes.CutPrefix(magic, []byte("REDIS"))
	digits, isValkey := bytes.CutPrefix(digits, []byte("VALKEY"))
	format, err := strconv.Atoi(string(digits))
	if isRedis == isValkey || err != nil || format < 1 || len(magic) < magicSize {
		return refusal(whatElse(s.data))
	}
	s.header = Header{Format: format, Flavour: footprint.Redis}
	if isValkey {
		s.header.Flavour = footprint.Valkey
	}
	for s.more() && s.data[s.at] == opAux {
		s.byte()
		name := string(s.head(s.textHeader(), maxFieldLength))
		if value := string(s.head(s.textHeader(), maxFieldLength)); s.ok() {
			s.header.set(name, value)
		}
	}
	s.model = s.header.Model()
	return nil
}

// readError returns the cause of a failure without its offset.
func (s *skimmer) readError() error {
	if damage, found := errors.AsType[*DamageError](s.failure); found {
		return damage.Cause
	}
	return s.failure
}

func (h *Header) set(name, value string) {
	number, err := strconv.ParseInt(value, 10, 64)
	isCount := err == nil && number >= 0
	switch {
	case name == "valkey-ver":
		h.Flavour, h.Version = footprint.Valkey, keyspace.Spell(value)
	case name == "redis-ver" && h.Flavour == footprint.Redis:
		h.Version = keyspace.Spell(value)
	case name == "redis-bits":
		h.narrow = number == 32
	case name == "ctime" && isCount && number < 1<<36:
		h.Created = time.Unix(number, 0)
	case name == "used-mem" && isCount:
		h.UsedMemory = keyspace.Some(number)
	case name == "aof-base", name == "aof-preamble":
		h.AOFBase = number == 1
	}
}

type refusal string

func (r refusal) Error() string { return ErrNotDump.Error() + ": " + string(r) }
func (r refusal) Unwrap() error { return ErrNotDump }

// whatElse names the files that are commonly mistaken for a dump.
func whatElse(start []byte) string {
	switch {
	case bytes.HasPrefix(start, []byte("*")), bytes.HasPrefix(start, []byte("#TS:")):
		return "it holds commands, as an append-only file does; open the .base.rdb file or a dump.rdb"
	case bytes.HasPrefix(start, []byte("file ")):
		return "it is an append-only manifest; open the .base.rdb file that it names"
	case bytes.Contains(start[:min(len(start), 200)], []byte(`"format"`)):
		return "it looks like a saved scan, which only diff reads, and only with nothing before its first {"
	case len(start) > 262 && string(start[257:262]) == "ustar", bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return "it is an archive; unpack it first"
	default:
		return "it does not start with REDIS or VALKEY and a format number"
	}
}
