package server

import (
	"errors"
	"sync"

	"github.com/redis/go-redis/v9"
)

// Usage is what rdtop itself has added to a server's counters.
type Usage struct {
	Commands, Hits, Misses int64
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
	u.Lost += other.Lost
}

// usageOf works out from the replies what a pipeline added to the server's counters.
func usageOf(cmds []redis.Cmder) Usage {
	usage := Usage{Commands: int64(len(cmds))}
	for _, cmd := range cmds {
		if script, ok := cmd.(Script); ok {
			usage.add(script.Usage())
			continue
		}
		switch {
		case !reads[commandName(cmd)].looksUp:
		case missed(cmd):
			usage.Misses++
		case cmd.Err() == nil || redis.HasErrorPrefix(cmd.Err(), "WRONGTYPE"):
			usage.Hits++
		}
	}
	return usage
}

// missed reports whether a lookup's reply says that the key was not there.
func missed(cmd redis.Cmder) bool {
	if err := cmd.Err(); err != nil {
		return errors.Is(err, redis.Nil)
	}
	switch cmd := cmd.(type) {
	case *redis.IntCmd:
		return cmd.Val() == -2 || cmd.Val() == 0 && reads[commandName(cmd)].zeroIsMiss
	case *redis.StatusCmd:
		return cmd.Val() == "none"
	}
	return false
}
