package server

import (
	"errors"
	"fmt"
	"sync"

	"github.com/redis/go-redis/v9"
)

// Usage is what rdtop itself has added to a server's counters.
type Usage struct {
	Commands, Hits, Misses int64
	// Errors counts error replies, such as those to the probes, and OutOfMemory the OOM ones among them.
	Errors, OutOfMemory int64
	// Lost counts pipelines whose replies never came. A window in which it rose cannot be corrected.
	Lost int64
}

// Script is a command that runs others, and knows from its reply what they added.
type Script interface {
	redis.Cmder
	Usage() Usage
}

type meter struct {
	mu  sync.Mutex
	sum Usage
}

func (m *meter) total() Usage {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.sum
}

func (m *meter) add(u Usage) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sum.add(u)
}

func (u *Usage) add(other Usage) {
	u.Commands += other.Commands
	u.Hits += other.Hits
	u.Misses += other.Misses
	u.Errors += other.Errors
	u.OutOfMemory += other.OutOfMemory
	u.Lost += other.Lost
}

// usageOf works out from the replies what a pipeline added to the server's counters.
func usageOf(cmds []redis.Cmder) Usage {
	usage := Usage{Commands: int64(len(cmds))}
	for _, cmd := range cmds {
		err := cmd.Err()
		if err != nil && !errors.Is(err, redis.Nil) {
			usage.Errors++
			if replyStarts(err, "OOM") {
				usage.OutOfMemory++
			}
			if rejected(err) {
				usage.Commands--
				continue
			}
		}
		if script, ok := cmd.(Script); ok {
			usage.add(script.Usage())
			continue
		}
		switch command := reads[commandName(cmd)]; {
		case !command.looksUp:
		case missed(cmd, command):
			usage.Misses++
		case err == nil || replyStarts(err, "WRONGTYPE") || replyHolds(err, "maxmemory policy"):
			usage.Hits++
		}
	}
	return usage
}

// rejected reports whether the server turned a command away before running or counting it.
func rejected(err error) bool {
	return replyStarts(err, "NOPERM", "ERR unknown command", "ERR unknown subcommand", "MOVED", "ASK", "TRYAGAIN",
		"CLUSTERDOWN", "CROSSSLOT", "LOADING", "BUSY ", "OOM", "MISCONF", "READONLY", "MASTERDOWN", "NOREPLICAS")
}

// missed reports whether a lookup's reply says that the key was not there. Where a key that
// exists can give the same reply, as with STRLEN's 0, it is taken to exist: rdtop sends such
// commands only to keys that it has just seen.
func missed(cmd redis.Cmder, command readCommand) bool {
	if err := cmd.Err(); err != nil {
		return errors.Is(err, redis.Nil) || replyStarts(err, "ERR no such key", "NOGROUP")
	}
	isType := commandName(cmd) == "type"
	number := func(reply int64) bool { return reply == -2 || reply == 0 && command.zeroIsMiss }
	switch cmd := cmd.(type) {
	case *redis.IntCmd:
		return number(cmd.Val())
	case interface{ Val() string }:
		return isType && cmd.Val() == "none"
	case *redis.StringSliceCmd:
		return len(cmd.Val()) == 0 && fromTheStart(cmd)
	case *redis.ScanCmd:
		items, cursor := cmd.Val()
		return len(items) == 0 && cursor == 0 && fromTheStart(cmd)
	case *redis.SliceCmd:
		return noElements(cmd.Val()) && fromTheStart(cmd)
	case *redis.Cmd:
		if reply, isNumber := cmd.Val().(int64); isNumber {
			return number(reply)
		}
		reply, isList := cmd.Val().([]any)
		return isList && noElements(reply) && fromTheStart(cmd) || isType && cmd.Val() == "none"
	}
	return false
}

// fromTheStart reports whether a command would return some element of any key that exists.
func fromTheStart(cmd redis.Cmder) bool {
	args := cmd.Args()
	return commandName(cmd) == "hrandfield" || len(args) > 2 && fmt.Sprint(args[2]) == "0"
}

// noElements recognises an empty list, and the last page of a scan with nothing in it.
func noElements(reply []any) bool {
	if len(reply) == 2 && reply[0] == "0" {
		items, isPage := reply[1].([]any)
		return isPage && len(items) == 0
	}
	return len(reply) == 0
}
