package keyspace

import (
	"errors"
	"slices"
	"strings"
)

// Type is a key's type as TYPE reports it. Module types have names of their own.
type Type string

// The core types.
const (
	String    Type = "string"
	List      Type = "list"
	Set       Type = "set"
	SortedSet Type = "zset"
	Hash      Type = "hash"
	Stream    Type = "stream"
)

// ParseType reads a type as people type it.
func ParseType(text string) (Type, error) {
	// Redis requires this length of the name of a module's type.
	const moduleTypeLength = 9
	known := []Type{String, List, Set, SortedSet, Hash, Stream, "array", "vectorset"}
	switch folded := Type(strings.ToLower(text)); {
	case slices.Contains(known, folded):
		return folded, nil
	case folded == "sortedset":
		return SortedSet, nil
	case len(text) == moduleTypeLength:
		return Type(text), nil
	}
	return "", errors.New("use string, list, set, zset, hash, stream, or a module's type as TYPE prints it")
}
