package main

import (
	"context"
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
}

// each replays the shape's commands. fresh is set on the first one of each key.
func (d *dataset) each(visit func(db int, key string, command []any, fresh bool)) {
	lastKey := ""
	d.write(&writer{Rand: rand.New(rand.NewPCG(1, 2)), emit: func(db int, key string, command []any) {
		visit(db, key, command, key != lastKey)
		lastKey = key
	}}, d.size)
}

func (d *dataset) isVictim(db int, key string) bool {
	return db == 0 && strings.HasPrefix(key, d.victims)
}

func (d *dataset) count() {
	d.each(func(db int, key string, command []any, fresh bool) {
		if !fresh {
			return
		}
		d.keys++
		if !slices.Contains(d.databases, db) {
			d.databases = append(d.databases, db)
		}
		if db != 0 {
			return
		}
		d.firstKeys++
		if d.isVictim(db, key) {
			d.victimKeys++
		}
		if command[0] == "set" {
			d.firstStrings++
			if text, _ := command[2].(string); len(text) < 4096 && !d.isVictim(db, key) && len(d.hot) < 1000 {
				d.hot = append(d.hot, key)
			}
		}
	})
}

// load writes the keys that are wanted, in place of any that are there. The pipeline must keep
// to one connection if there are several databases.
func (d *dataset) load(ctx context.Context, pipeline redis.Pipeliner, wanted func(db int, key string) bool) (err error) {
	selected := 0
	flush := func() {
		if _, failed := pipeline.Exec(ctx); err == nil {
			err = failed
		}
	}
	d.each(func(db int, key string, command []any, fresh bool) {
		if err != nil || wanted != nil && !wanted(db, key) {
			return
		}
		if db != selected {
			selected = db
			pipeline.Select(ctx, db)
		}
		if fresh && wanted != nil {
			pipeline.Del(ctx, key)
		}
		pipeline.Do(ctx, command...)
		if pipeline.Len() >= 200 {
			flush()
		}
	})
	if selected != 0 {
		pipeline.Select(ctx, 0)
	}
	flush()
	return err
}
