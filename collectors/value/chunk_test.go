package value

import (
	"bytes"
	"errors"
	"reflect"
	"testing"
)

var sampleChunks = []Chunk{
	{[]Part{{StringBytes, []string{"0", ""}}}},
	{[]Part{{ListItems, []string{"", "\x00\xff", string(make([]byte, 300))}}}},
	{[]Part{{SetMembers, []string{"a"}}}},
	{[]Part{{ScoredMembers, []string{"a", "-inf", "b", "0.1"}}}},
	{[]Part{{HashFields, []string{"f", "v"}}, {ExpiringFields, []string{"g", "w", "1800000000000"}}}},
	{[]Part{
		{StreamGroup, []string{"g", "1-1", ""}},
		{StreamConsumer, []string{"g", "c"}},
		{StreamEntry, []string{"1-1", "f", "v"}},
		{StreamPending, []string{"1-1", "g", "c", "5", "1"}},
		{StreamEnd, []string{"1-1", "1", "0-0"}},
	}},
}

func stored(chunk Chunk) []byte {
	encoded, _ := chunk.AppendBinary(nil)
	return encoded
}

func TestStoredFormIsFixed(t *testing.T) {
	want := []byte("\x01\x02\x05\x02\x01f\x01v\x06\x03\x01g\x01w\x0d1800000000000")
	if got := stored(sampleChunks[4]); !bytes.Equal(got, want) {
		t.Errorf("stored as %q, want %q: old undo logs would not read", got, want)
	}
}

func TestChunkRoundTripsAndRefusesEveryTruncation(t *testing.T) {
	for _, chunk := range sampleChunks {
		whole := stored(chunk)
		var back Chunk
		if err := back.UnmarshalBinary(whole); err != nil || !reflect.DeepEqual(back, chunk) {
			t.Errorf("%v came back as %v, %v", chunk, back, err)
		}
		if chunk.Size() < int64(len(whole)) {
			t.Errorf("Size is %d, but %d bytes are stored", chunk.Size(), len(whole))
		}
		for end := range whole {
			if err := back.UnmarshalBinary(whole[:end]); !errors.Is(err, ErrDamaged) {
				t.Errorf("%q: got %v", whole[:end], err)
			}
		}
	}
}

func TestMalformedChunksAreRefused(t *testing.T) {
	for name, input := range map[string][]byte{
		"newer format":  []byte("\x02\x01\x03\x01\x01a"),
		"trailing byte": append(stored(sampleChunks[2]), 0),
		"lying count":   []byte("\x01\x01\x03\xff\xff\xff\xff\xff\xff\xff\x7f"),
		"no parts":      stored(Chunk{}),
		"unknown kind":  stored(Chunk{[]Part{{99, []string{"a"}}}}),
		"no items":      stored(Chunk{[]Part{{SetMembers, nil}}}),
		"half a pair":   stored(Chunk{[]Part{{HashFields, []string{"f"}}}}),
		"bad score":     stored(Chunk{[]Part{{ScoredMembers, []string{"a", "nan"}}}}),
		"wildcard id":   stored(Chunk{[]Part{{StreamEntry, []string{"*", "f", "v"}}}}),
		"two types":     stored(Chunk{[]Part{{SetMembers, []string{"a"}}, {ListItems, []string{"a"}}}}),
	} {
		if err := new(Chunk).UnmarshalBinary(input); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzUnmarshalBinary(f *testing.F) {
	for _, chunk := range sampleChunks {
		f.Add(stored(chunk))
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		var chunk, again Chunk
		if chunk.UnmarshalBinary(input) != nil {
			return
		}
		if err := again.UnmarshalBinary(stored(chunk)); err != nil || !reflect.DeepEqual(chunk, again) {
			t.Fatalf("%v came back as %v, %v", chunk, again, err)
		}
		new(Fingerprint).Add(chunk)
	})
}

func TestFingerprintTellsContentsApart(t *testing.T) {
	sum := func(parts ...Part) [32]byte {
		var f Fingerprint
		for _, part := range parts {
			f.Add(Chunk{[]Part{part}})
		}
		return f.Sum()
	}
	part := func(kind Kind, items ...string) Part { return Part{kind, items} }
	for name, pair := range map[string][2][32]byte{
		"string cuts": {sum(part(StringBytes, "3", "a"), part(StringBytes, "3", "bc")), sum(part(StringBytes, "3", "abc"))},
		"set order":   {sum(part(SetMembers, "a"), part(SetMembers, "b")), sum(part(SetMembers, "b", "a"))},
		"score text":  {sum(part(ScoredMembers, "a", "0.10000000000000001", "b", "-0")), sum(part(ScoredMembers, "a", "0.1", "b", "0"))},
		"field TTL":   {sum(part(ExpiringFields, "f", "v", "9")), sum(part(HashFields, "f", "v"))},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s changes the fingerprint", name)
		}
	}
	seen := map[[32]byte]Part{}
	for _, distinct := range []Part{
		part(StringBytes, "0", ""), part(StringBytes, "2", "ab"), part(ListItems, ""), part(SetMembers, ""),
		part(ListItems, "a", "b"), part(ListItems, "b", "a"), part(ListItems, "ab"), part(SetMembers, "a", "b"),
		part(HashFields, "a", "b"), part(HashFields, "b", "a"), part(HashFields, "ab", ""),
		part(ScoredMembers, "a", "0.1"), part(ScoredMembers, "a", "0.10000000000000002"),
		part(StreamEntry, "1-1", "a", "1", "b", "2"), part(StreamEntry, "1-1", "b", "2", "a", "1"),
		part(StreamPending, "1-1", "g", "c", "5", "1"), part(StreamPending, "1-1", "g", "c", "5", "2"),
		part(StreamEnd, "0-0", "", ""), part(StreamEnd, "1-0", "", ""),
	} {
		if other, clash := seen[sum(distinct)]; clash {
			t.Errorf("%v and %v have one fingerprint", distinct, other)
		}
		seen[sum(distinct)] = distinct
	}
}
