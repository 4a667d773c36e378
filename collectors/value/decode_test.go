package value_test

import (
	"errors"
	"testing"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/value"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func TestDecodedChunksAreBoundedAndMatchWhatIsRead(t *testing.T) {
	t.Parallel()
	s, site := startReadOnly(t)
	for _, of := range []keyspace.Type{keyspace.String, keyspace.List, keyspace.Set, keyspace.SortedSet, keyspace.Hash} {
		grow(t, s, of, 1, 2500, 400)
		payload := []byte(s.Client.Dump(t.Context(), string(of)).Val())
		decodedType, decoded, decodeErr := value.Decode(payload)
		read, readErr := readAll(t, site, of, nil)
		var fromDecode, fromRead value.Fingerprint
		for _, chunk := range decoded {
			fromDecode.Add(chunk)
			if chunk.Size() > 300<<10 {
				t.Errorf("%s: a chunk of %d bytes", of, chunk.Size())
			}
		}
		for _, chunk := range read {
			fromRead.Add(chunk)
		}
		if err := errors.Join(decodeErr, readErr); err != nil || decodedType != of || fromDecode.Sum() != fromRead.Sum() {
			t.Errorf("%s: decoded as another %s, or %v", of, decodedType, err)
		}
		payload[len(payload)/2]++
		if _, _, err := value.Decode(payload); !errors.Is(err, value.ErrUndecodable) {
			t.Errorf("%s, damaged: got %v", of, err)
		}
	}
}

func TestAPackedValueIsNeverDecodedInPart(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t, "zset-max-ziplist-entries 100000")
	const members = 33_000
	args := []any{"zadd", "k"}
	for n := range members {
		args = append(args, n, n)
	}
	// Packing a sorted set in one step is far quicker than adding to a packed one.
	testserver.Do(t, s, "config", "set", "zset-max-ziplist-entries", 1)
	testserver.Do(t, s, args...)
	testserver.Do(t, s, "config", "set", "zset-max-ziplist-entries", 100_000)
	testserver.Do(t, s, "zunionstore", "packed", 1, "k")
	_, chunks, err := value.Decode([]byte(s.Client.Dump(t.Context(), "packed").Val()))
	items := 0
	for _, chunk := range chunks {
		items += len(chunk.Parts[0].Items)
	}
	if encoding := s.Client.ObjectEncoding(t.Context(), "packed").Val(); encoding == "skiplist" || !errors.Is(err, value.ErrUndecodable) && items != 2*members {
		t.Errorf("a %s gave %d items, and %v", encoding, items, err)
	}
}
