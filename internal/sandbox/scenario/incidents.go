package scenario

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"
)

var cloggedCache = Scenario{
	Name:   "clogged-cache",
	Story:  "keys without a TTL crowd out a volatile-lru cache",
	config: []string{"maxmemory 32mb", "maxmemory-policy volatile-lru"},
	stage: func(ctx context.Context, i *Incident) error {
		// Only RESTORE can make a key that has been idle for months.
		reports := make([]string, 40)
		for n := range reports {
			pipeline := i.Client.Pipeline()
			pipeline.Set(ctx, "report", document(n, 710+n*20), 0)
			dump := pipeline.Dump(ctx, "report")
			pipeline.Del(ctx, "report")
			if _, err := pipeline.Exec(ctx); err != nil {
				return err
			}
			reports[n] = dump.Val()
		}
		return i.Load(ctx, 18000, func(n int) []any {
			idleDays := 40 + n%97
			return []any{"restore", fmt.Sprintf("legacy:report:%d:%d", 2019+n%5, 100000+n), 0, reports[n*31%len(reports)], "idletime", idleDays * 86400}
		})
	},
}

var fragmentation = Scenario{
	Name:   "fragmentation",
	Story:  "scattered deletes have left most pages nearly empty",
	config: []string{"maxmemory 256mb", "maxmemory-policy allkeys-lru"},
	stage: func(ctx context.Context, i *Incident) error {
		const carts, keepOneIn = 80000, 8
		cart := document(0, 830)
		name := func(n int) string { return fmt.Sprint("cart:", 500000+n) }
		return errors.Join(
			i.Load(ctx, carts, func(n int) []any { return []any{"set", name(n), cart, "ex", 86400 + n} }),
			i.Load(ctx, carts/keepOneIn, func(n int) []any {
				command := []any{"del"}
				for next := 1; next < keepOneIn; next++ {
					command = append(command, name(n*keepOneIn+next))
				}
				return command
			}),
		)
	},
}

var bigKey = Scenario{
	Name:   "big-key",
	Story:  "one hash has a field for every visitor there ever was",
	config: []string{"maxmemory 96mb", "maxmemory-policy volatile-lru"},
	stage: func(ctx context.Context, i *Incident) error {
		const name, perCommand = "analytics:visitors", 100
		i.every(ctx, 10*time.Second, func() error { return i.Client.HKeys(ctx, name).Err() })
		return i.Load(ctx, 2000, func(n int) []any {
			command := []any{"hset", name}
			for field := range perCommand {
				command = append(command, fmt.Sprint("visitor-", n*perCommand+field), filler[:60])
			}
			return command
		})
	},
}

var clientBuffers = Scenario{
	Name:   "client-buffers",
	Story:  "replies that an exporter never reads evict the cache",
	config: []string{"maxmemory 32mb", "maxmemory-policy volatile-lru"},
	stage: func(ctx context.Context, i *Incident) error {
		if err := i.Client.Set(ctx, "catalog:export", document(0, 8000), 0).Err(); err != nil {
			return err
		}
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", i.Addr)
		if err != nil {
			return err
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		// The kernel takes a few megabytes of the replies; the server has to hold the rest.
		_, err = io.WriteString(conn, "auth "+string(i.Target().Password)+"\r\nclient setname catalog-exporter\r\n"+
			strings.Repeat("get catalog:export\r\n", 3000))
		return err
	},
}

var queueBacklog = Scenario{
	Name:   "queue-backlog",
	Story:  "a delay queue's consumer has died, and orders pile up",
	config: []string{"maxmemory 128mb", "maxmemory-policy noeviction"},
	stage: func(ctx context.Context, i *Incident) error {
		const overdue, spacing = 40000, 50 * time.Millisecond
		began := time.Now()
		order := func(n int) []any {
			due := began.Add(time.Duration(n-overdue) * spacing)
			return []any{"zadd", "redisson_delay_queue_timeout:{orders}", due.UnixMilli(), fmt.Sprint("close-unpaid-order-", n)}
		}
		next := overdue
		i.every(ctx, spacing, func() error {
			next++
			return i.Client.Do(ctx, order(next)...).Err()
		})
		return errors.Join(i.Load(ctx, overdue, order), i.Load(ctx, 4000, func(n int) []any {
			posted := began.Add(-time.Duration(n) * time.Minute)
			return []any{"zadd", fmt.Sprintf("article:%d:comments", n%50), posted.UnixMilli(), fmt.Sprint("comment-", n)}
		}))
	},
}
