package value

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/hdt3213/rdb/model"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/rdb"
)

// decodedChunk is the budget of a decoded chunk, so that writing one is a short command.
const decodedChunk = 256 << 10

// ErrUndecodable means that a payload cannot be turned into chunks faithfully. [Read] may still
// be able to get the value from its server.
var ErrUndecodable = rdb.ErrUndecodable

// Decode turns a DUMP payload into chunks. It refuses what [rdb.DecodePayload] does: streams,
// values over [rdb.MaxPayload], and some lists with an element over 8 KB.
func Decode(payload []byte) (keyspace.Type, []Chunk, error) {
	object, err := rdb.DecodePayload(payload)
	if errors.Is(err, ErrUndecodable) {
		return "", nil, err
	} else if err != nil {
		return "", nil, fmt.Errorf("%w: %w", ErrUndecodable, err)
	}
	var parts []Part
	switch object := object.(type) {
	case *model.StringObject:
		return keyspace.String, stringChunks(string(object.Value)), nil
	case *model.ListObject:
		parts = []Part{{ListItems, asText(object.Values)}}
	case *model.SetObject:
		parts = []Part{{SetMembers, asText(object.Members)}}
	case *model.ZSetObject:
		items := make([]string, 0, 2*len(object.Entries))
		for _, entry := range object.Entries {
			items = append(items, entry.Member, strconv.FormatFloat(entry.Score, 'g', -1, 64))
		}
		parts = []Part{{ScoredMembers, items}}
	case *model.HashObject:
		pairs, expiries := make([]string, 0, 2*len(object.Hash)), make([]int64, 0, len(object.Hash))
		for field, value := range object.Hash {
			pairs, expiries = append(pairs, field, string(value)), append(expiries, object.FieldExpirations[field])
		}
		parts = hashParts(pairs, expiries)
	default:
		return "", nil, fmt.Errorf("%w: it holds a %s", ErrUndecodable, keyspace.Spell(object.GetType()))
	}
	if len(parts) == 0 || slices.ContainsFunc(parts, func(part Part) bool { return !part.wellFormed() }) {
		return "", nil, fmt.Errorf("%w: its elements cannot all be read", ErrUndecodable)
	}
	var chunks []Chunk
	for _, part := range parts {
		chunks = appendSplit(chunks, part)
	}
	return parts[0].Kind.Type(), chunks, nil
}

func asText(values [][]byte) []string {
	items := make([]string, len(values))
	for i, value := range values {
		items[i] = string(value)
	}
	return items
}

func stringChunks(whole string) (chunks []Chunk) {
	total := strconv.Itoa(len(whole))
	for at := 0; at == 0 || at < len(whole); at += decodedChunk {
		chunks = append(chunks, Chunk{[]Part{{StringBytes, []string{total, whole[at:min(at+decodedChunk, len(whole))]}}}})
	}
	return chunks
}

func appendSplit(chunks []Chunk, whole Part) []Chunk {
	width := len(layouts[whole.Kind].row)
	for rest := whole.Items; len(rest) > 0; {
		end := 0
		for size := int64(0); end < len(rest) && end < maxPage*width && size < decodedChunk; end += width {
			size += sizeOf(rest[end : end+width])
		}
		chunks, rest = append(chunks, Chunk{[]Part{{whole.Kind, rest[:end:end]}}}), rest[end:]
	}
	return chunks
}
