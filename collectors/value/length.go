package value

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// ErrUnsupported means that a type is not a core type, so ordinary commands cannot carry it.
var ErrUnsupported = errors.New("not a core type")

var lengthCommands = map[keyspace.Type]string{
	keyspace.String: "strlen", keyspace.List: "llen", keyspace.Set: "scard",
	keyspace.SortedSet: "zcard", keyspace.Hash: "hlen", keyspace.Stream: "xlen",
}

// LengthCommand returns the command that gives the length of a key of a core type.
func LengthCommand(of keyspace.Type) (string, bool) {
	command, core := lengthCommands[of]
	return command, core
}

// Length returns the bytes in a string or the elements in a collection, and 0 for a missing key.
func Length(ctx context.Context, from server.Executor, name keyspace.Name, of keyspace.Type) (int64, error) {
	command, core := LengthCommand(of)
	if !core {
		return 0, fmt.Errorf("%s: %w", keyspace.Spell(string(of)), ErrUnsupported)
	}
	length := redis.NewIntCmd(ctx, command, string(name))
	if err := from.Exec(ctx, length); err != nil {
		return 0, err
	}
	return length.Result()
}
