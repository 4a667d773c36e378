package server

import (
	"errors"
	"strings"

	"github.com/redis/go-redis/v9"
)

// ErrReadOnly is returned instead of sending a write to a read-only target.
var ErrReadOnly = errors.New("the target is read-only")

type readCommand struct {
	// looksUp is set if the server counts the command as a keyspace hit or miss.
	looksUp, zeroIsMiss bool
}

var (
	lookup = readCommand{looksUp: true}
	length = readCommand{looksUp: true, zeroIsMiss: true}
)

// reads lists every command that a read-only target may be sent. An entry of two words
// allows only that subcommand.
var reads = map[string]readCommand{
	"info": {}, "scan": {}, "select": {}, "asking": {}, "readonly": {}, "watch": {}, "mget": {}, "unwatch": {},
	"memory usage": {}, "config get": {}, "slowlog get": {}, "acl getuser": {},
	"client list": {}, "client no-touch": {}, "client setname": {},
	"cluster slots": {}, "cluster countkeysinslot": {}, "sentinel get-master-addr-by-name": {},

	"type": lookup, "pttl": lookup, "pexpiretime": lookup, "object": lookup, "dump": lookup,
	"get": lookup, "getrange": lookup, "hscan": lookup, "sscan": lookup, "zscan": lookup,
	"lrange": lookup, "zrange": lookup, "zcount": lookup, "hpexpiretime": lookup,
	"xrange": lookup, "xinfo": lookup, "xpending": lookup, "strlen": lookup, "xlen": lookup,
	"hrandfield": lookup, "hstrlen": lookup, "hget": lookup,
	"exists": length, "touch": length, "hlen": length, "llen": length, "scard": length, "zcard": length,
}

// commandName returns the first word of a command. rdtop spells commands in lower case.
func commandName(cmd redis.Cmder) string {
	name, _ := cmd.Args()[0].(string)
	return name
}

func onlyReads(cmd redis.Cmder) bool {
	name, args := commandName(cmd), cmd.Args()
	if _, listed := reads[name]; listed || len(args) < 2 {
		return listed
	}
	subcommand, _ := args[1].(string)
	_, listed := reads[name+" "+strings.ToLower(subcommand)]
	return listed
}
