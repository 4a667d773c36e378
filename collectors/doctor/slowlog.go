package doctor

import (
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// SlowCommand is one entry of the slow log. Its text is spelt.
type SlowCommand struct {
	Node     string
	At       time.Time
	Duration time.Duration
	// Command is the command's name and first argument. The rest can hold values and passwords.
	Command                string
	ClientAddr, ClientName string
}

// secretFirst lists the commands whose first argument can be a password or a value.
var secretFirst = []string{"auth", "hello", "echo", "ping", "eval", "eval_ro"}

func slowCommandOf(node string, entry redis.SlowLog) SlowCommand {
	shown := min(2, len(entry.Args))
	if shown == 2 && slices.Contains(secretFirst, strings.ToLower(entry.Args[0])) {
		shown = 1
	}
	command := keyspace.Spell(strings.Join(entry.Args[:shown], " "))
	if shown < len(entry.Args) {
		command += " ..."
	}
	return SlowCommand{
		Node: node, At: entry.Time, Duration: entry.Duration, Command: command,
		ClientAddr: keyspace.Spell(entry.ClientAddr), ClientName: keyspace.Spell(entry.ClientName),
	}
}
