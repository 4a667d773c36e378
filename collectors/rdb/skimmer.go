package rdb

import (
	"encoding/binary"
	"strings"
	"time"

	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
)

const (
	opKeyMeta       = 243 // a slot import in Valkey's format
	opSlotInfo      = 244
	opFunction      = 245
	opEarlyFunction = 246
	opModuleAux     = 247
	opIdle          = 248
	opFrequency     = 249
	opAux           = 250
	opResizeDB      = 251
	opExpiryMillis  = 252
	opExpirySeconds = 253
	opSelectDB      = 254
	opEnd           = 255

	firstFormatWithChecksum = 5
	// nameArenaSize is how many bytes of names share one allocation.
	nameArenaSize = 32 << 10
	maxDB         = 1<<31 - 1
)

// skimmer finds each key of a dump and measures its value without building it.
type skimmer struct {
	reader
	header Header
	model  *footprint.Model
	// thorough makes it look inside packed collections, to check them and find their largest
	// element. Otherwise it reads only their headers.
	thorough bool

	db int
	// dbSize is how many keys the current database holds, if the dump says.
	dbSize keyspace.Maybe[int64]
	names  strings.Builder
	// buffer holds text that had to be decompressed or spelt out.
	buffer []byte
	// expansion sums the true lengths of compressed strings.
	expansion int64
	// exotic is set once a value had a form that hdt3213/rdb misreads.
	exotic bool
	// moduleTypes saves spelling a module's name once for each key.
	moduleTypes map[uint64]keyspace.Type

	// unchecked is set at the end of a dump that has no checksum.
	unchecked bool
}

// nextKey reads up to the next key's value, which must be read next. It fills in all that
// comes before, and returns the value's type byte. It returns false at the end or on a failure.
func (s *skimmer) nextKey(r *keyspace.Record) (kind byte, found bool) {
	*r = keyspace.Record{Sampled: true}
	for s.ok() {
		switch op := s.byte(); op {
		case opExpiryMillis:
			r.ExpiresAt = max(int64(s.uint64()), 1)
		case opExpirySeconds:
			r.ExpiresAt = max(int64(binary.LittleEndian.Uint32(s.take(4)))*1000, 1)
		case opIdle:
			r.Idle = keyspace.Some(time.Duration(min(s.number(), 1<<32)) * time.Second)
		case opFrequency:
			r.Frequency = keyspace.Some(s.byte())
		case opEnd:
			s.verify()
			return 0, false
		default:
			if op >= opKeyMeta {
				s.skipSection(op)
				continue
			}
			if !s.knows(op) {
				s.failUnknown(op)
			}
			r.DB, r.Name = s.db, s.name()
			return op, s.ok()
		}
	}
	return 0, false
}

// skipSection reads what lies between keys.
func (s *skimmer) skipSection(op byte) {
	switch op {
	case opSelectDB:
		db := s.length()
		if db > maxDB {
			s.failf("database %d is impossible", db)
		}
		s.db, s.dbSize = int(db), keyspace.Maybe[int64]{}
	case opResizeDB:
		s.dbSize = keyspace.Some(s.length())
		s.number()
	case opAux:
		s.skipText()
		s.skipText()
	case opSlotInfo:
		s.skipNumbers(3)
	case opFunction:
		s.skipText()
	case opEarlyFunction:
		s.skipText()
		s.skipText()
		s.repeat(func() { s.skipText() }) // a description, or none
		s.skipText()
	case opModuleAux:
		s.number()
		s.skipModuleData()
	case opKeyMeta:
		if s.header.valkeyFormat() {
			s.skipText()
			s.repeat(func() { s.skipNumbers(2) })
			return
		}
		s.repeat(func() {
			s.skip(4)
			s.skipModuleData()
		})
	}
}

func (s *skimmer) name() keyspace.Name {
	t := s.textHeader()
	if t.length > maxHeld {
		s.failf("a key's name of %d bytes is over the limit of %d", t.length, maxHeld)
		return ""
	}
	name := s.head(t, maxHeld)
	if s.names.Cap()-s.names.Len() < len(name) {
		s.names.Reset()
		s.names.Grow(max(nameArenaSize, len(name)))
	}
	start := s.names.Len()
	s.names.Write(name)
	return keyspace.Name(s.names.String()[start:])
}

func (s *skimmer) failUnknown(kind byte) {
	switch {
	case kind == kindEarlyModule:
		s.failf("only its module can read a value in the format of Redis 4.0's release candidates")
	case s.header.isNewer():
		s.failf("type %d of format %d is newer than this rdtop", kind, s.header.Format)
	default:
		s.failf("there is no type %d", kind)
	}
}

// verify compares the checksum that follows the end marker with that of all before it.
func (s *skimmer) verify() {
	var stored uint64
	computed := checksum(s.sum, s.data[:s.at])
	if s.header.Format >= firstFormatWithChecksum {
		stored = s.uint64()
	}
	if s.unchecked = stored == 0; !s.unchecked && stored != computed {
		s.failf("its checksum does not match, so some of what was read is wrong")
	}
}
