package scenario

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/internal/sandbox"
)

const (
	readsPerStep = 80
	readInterval = 20 * time.Millisecond
)

var filler = strings.Repeat("lorem ipsum dolor sit amet ", 400)

// document returns JSON of about that size.
func document(id, size int) string { return fmt.Sprintf(`{"id":%d,"body":%q}`, id, filler[:size]) }

// cached is one entry of the shop's cache.
type cached struct {
	name, value string
	ttl         time.Duration
}

// workingSet is about 16 MB of products, pages and sessions, with TTLs that are well spread.
func workingSet() []cached {
	random := rand.New(rand.NewPCG(1, 1))
	var entries []cached
	add := func(name string, size int, ttl time.Duration) {
		entries = append(entries, cached{name, document(len(entries), size), ttl + time.Duration(random.Int64N(int64(ttl)))})
	}
	for n := range 2500 {
		add(fmt.Sprintf("product:%d:detail", 10000+n), 3000+random.IntN(1000), time.Hour)
	}
	for range 600 {
		id := fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())
		add("page:"+strings.Join([]string{id[:8], id[8:12], id[12:16], id[16:20], id[20:]}, "-"), 6000+random.IntN(2000), 20*time.Minute)
	}
	for range 1900 {
		add(fmt.Sprintf("session:%016x%016x", random.Uint64(), random.Uint64()), 300+random.IntN(200), 12*time.Hour)
	}
	random.Shuffle(len(entries), func(a, b int) { entries[a], entries[b] = entries[b], entries[a] })
	return entries
}

// openShop starts the healthy application that every incident happens to: some lasting data,
// and a cache that is read at random and refilled on a miss.
func (i *Incident) openShop(ctx context.Context) error {
	entries := workingSet()
	err := errors.Join(
		i.Load(ctx, 1500, func(n int) []any {
			return []any{"sadd", fmt.Sprintf("user:%d:tags", 7000+n*37), "customer", "newsletter", fmt.Sprint("tier-", n%4)}
		}),
		i.Load(ctx, 2400, func(n int) []any { return []any{"rpush", fmt.Sprint("queue:mail:", n%3), document(n, 400)} }),
		i.Load(ctx, 3000, func(n int) []any { return []any{"zadd", "leaderboard:weekly", n * 7 % 1000, fmt.Sprint("player-", n)} }),
		i.Load(ctx, 40, func(n int) []any { return []any{"hset", "config:flags", fmt.Sprint("feature-", n), n % 2} }),
	)
	if err != nil {
		return err
	}
	// A server that is evicting may refuse a write now and then. The reads fill in what is missing.
	if err := i.Load(ctx, len(entries), func(n int) []any { return entries[n].set() }); err != nil && !redis.IsOOMError(err) {
		return err
	}
	i.every(ctx, readInterval, func() error { return readThrough(ctx, i.Server, entries) })
	return nil
}

func (c cached) set() []any { return []any{"set", c.name, c.value, "px", c.ttl.Milliseconds()} }

func readThrough(ctx context.Context, s *sandbox.Server, entries []cached) error {
	var wanted [readsPerStep]cached
	pipeline := s.Client.Pipeline()
	for n := range wanted {
		wanted[n] = entries[rand.IntN(len(entries))]
		pipeline.Get(ctx, wanted[n].name)
	}
	replies, _ := pipeline.Exec(ctx)
	for n, reply := range replies {
		if errors.Is(reply.Err(), redis.Nil) {
			pipeline.Do(ctx, wanted[n].set()...)
		}
	}
	_, err := pipeline.Exec(ctx)
	return err
}
