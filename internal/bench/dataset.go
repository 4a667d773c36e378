package main

import (
	"context"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/redis/go-redis/v9"
)

// dataset is a shape at a size, and what is known of its keys without asking rdtop.
type dataset struct {
	shape
	size int

	keys, victimKeys int64
	// firstKeys and firstStrings count in db 0, where jobs act.
	firstKeys, firstStrings int64
	databases               []int
	// hot is some short strings in db 0 that no job removes, for the steady client to read.
	hot []string
	// victimCommands is kept from its first use, since replaying a shape is slower than a job.
	victimCommands []command
}

// command writes all or part of a key.
type command struct {
	db   int
	key  string
	args []any
	// fresh is set on the first command of each key.
	fresh bool
}

// commands replays the shape.
func (d *dataset) commands(yield func(command) bool) {
	lastKey, more := "", true
	d.write(&writer{Rand: rand.New(rand.NewPCG(1, 2)), emit: func(db int, key string, args []any) {
		more = more && yield(command{db, key, args, key != lastKey})
		lastKey = key
	}}, d.size)
}

// counting replays the shape, and counts its keys on the way.
func (d *dataset) counting(yield func(command) bool) {
	for c := range d.commands {
		if c.fresh {
			d.count(c)
		}
		if !yield(c) {
			return
		}
	}
}

func (d *dataset) isVictim(c command) bool { return c.db == 0 && strings.HasPrefix(c.key, d.victims) }

func (d *dataset) count(c command) {
	d.keys++
	if !slices.Contains(d.databases, c.db) {
		d.databases = append(d.databases, c.db)
	}
	if c.db != 0 {
		return
	}
	d.firstKeys++
	if d.isVictim(c) {
		d.victimKeys++
	}
	if c.args[0] == "set" {
		d.firstStrings++
		if text, _ := c.args[2].(string); len(text) < 4096 && !d.isVictim(c) && len(d.hot) < 1000 {
			d.hot = append(d.hot, c.key)
		}
	}
}

// rewritingVictims gives the commands that put the victims in place of whatever has their names.
func (d *dataset) rewritingVictims() iter.Seq[command] {
	if d.victimCommands == nil {
		for c := range d.commands {
			if !d.isVictim(c) {
				continue
			}
			if c.fresh {
				d.victimCommands = append(d.victimCommands, command{key: c.key, args: []any{"del", c.key}, fresh: true})
			}
			d.victimCommands = append(d.victimCommands, command{args: c.args, key: c.key})
		}
	}
	return slices.Values(d.victimCommands)
}

// load sends the commands. The pipeline must keep to one connection if there are several databases.
func load(ctx context.Context, pipeline redis.Pipeliner, commands iter.Seq[command]) error {
	selected := 0
	for c := range commands {
		if c.db != selected {
			selected = c.db
			pipeline.Select(ctx, c.db)
		}
		if pipeline.Do(ctx, c.args...); pipeline.Len() < 1000 {
			continue
		}
		if _, err := pipeline.Exec(ctx); err != nil {
			return err
		}
	}
	if selected != 0 {
		pipeline.Select(ctx, 0)
	}
	_, err := pipeline.Exec(ctx)
	return err
}
