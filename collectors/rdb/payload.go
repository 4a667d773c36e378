package rdb

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/hdt3213/rdb/core"
	"github.com/hdt3213/rdb/model"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// MaxPayload is the most bytes that [DecodePayload] decodes, counted after decompression.
const MaxPayload = 32 << 20

// ErrUndecodable is wrapped by the error for a sound value that hdt3213/rdb cannot decode, or
// would get wrong. Such a value has to be read with ordinary commands.
var ErrUndecodable = errors.New("the value cannot be decoded from its payload")

// DecodePayload checks a DUMP reply and decodes it into a string, list, set, sorted set or hash
// object. In a hash's FieldExpirations, which are Unix milliseconds, 0 means no TTL. Streams
// are undecodable, since the library loses the order and the repeats of an entry's fields.
func DecodePayload(payload []byte) (model.RedisObject, error) {
	const footerSize = 2 + 8
	if len(payload) <= footerSize {
		return nil, errors.New("the payload is too short")
	}
	body, footer := payload[:len(payload)-footerSize], payload[len(payload)-footerSize:]
	if checksum(0, payload[:len(body)+2]) != binary.LittleEndian.Uint64(footer[2:]) {
		return nil, errors.New("the payload's checksum does not match")
	}
	header := Header{Format: int(binary.LittleEndian.Uint16(footer))}
	s := &skimmer{reader: inMemory(body), header: header, model: header.Model(), thorough: true}
	kind := s.byte()
	if !s.knows(kind) || kind == kindModule || kind == kindArray || layouts[kind] == streamLayout {
		return nil, fmt.Errorf("%w: it is of type %d", ErrUndecodable, kind)
	}
	s.measure(kind, new(keyspace.Record))
	switch {
	case !s.ok():
		return nil, fmt.Errorf("the payload is damaged: %w", s.readError())
	case s.more(), s.exotic:
		return nil, fmt.Errorf("%w: it has an unusual form", ErrUndecodable)
	case int64(len(body))+s.expansion > MaxPayload:
		return nil, fmt.Errorf("%w: it is too large", ErrUndecodable)
	}
	return decode(s.header, kind, body[1:])
}

// decode hands hdt3213/rdb a dump of one key. The library trusts every length, so the value
// must have been through a thorough skimmer.
func decode(header Header, kind byte, value []byte) (object model.RedisObject, err error) {
	magic := "REDIS0012"
	if header.valkeyFormat() {
		magic = "VALKEY080"
	}
	dump := io.MultiReader(strings.NewReader(magic), bytes.NewReader([]byte{kind, 0}), bytes.NewReader(value))
	err = core.NewDecoder(dump).Parse(func(decoded model.RedisObject) bool {
		object = decoded
		return false
	})
	if err != nil {
		return nil, fmt.Errorf("%w: %s", ErrUndecodable, keyspace.Spell(err.Error()))
	}
	return object, nil
}
