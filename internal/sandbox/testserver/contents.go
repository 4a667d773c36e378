package testserver

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
)

// expirySlack allows for the time between reading a TTL and reading the clock.
const expirySlack = 5 * time.Second

// Contents is every key of a database, read without any of rdtop's own code.
type Contents map[string]Content

// Content is a key's type and value as text, and its expiry, which is zero without a TTL.
type Content struct {
	Value  string
	Expiry time.Time
}

// ContentsOf reads a server or a cluster that nothing is writing to.
func ContentsOf(tb testing.TB, client redis.UniversalClient) Contents {
	tb.Helper()
	contents := Contents{}
	var mu sync.Mutex
	readNode := func(ctx context.Context, node *redis.Client) error {
		names, err := node.Keys(ctx, "*").Result()
		for _, name := range names {
			content := contentOf(ctx, client, name)
			mu.Lock()
			contents[name] = content
			mu.Unlock()
		}
		return err
	}
	if cluster, ok := client.(*redis.ClusterClient); ok {
		Check(tb, cluster.ForEachMaster(tb.Context(), readNode))
	} else {
		Check(tb, readNode(tb.Context(), client.(*redis.Client)))
	}
	return contents
}

func contentOf(ctx context.Context, client redis.UniversalClient, name string) (content Content) {
	kind := client.Type(ctx, name).Val()
	if ttl := client.PTTL(ctx, name).Val(); ttl > 0 {
		content.Expiry = time.Now().Add(ttl)
	}
	switch kind {
	case "string":
		content.Value = client.Get(ctx, name).Val()
	case "list":
		content.Value = fmt.Sprintf("%q", client.LRange(ctx, name, 0, -1).Val())
	case "set":
		content.Value = fmt.Sprintf("%q", slices.Sorted(slices.Values(client.SMembers(ctx, name).Val())))
	case "zset":
		for _, scored := range client.ZRangeWithScores(ctx, name, 0, -1).Val() {
			content.Value += fmt.Sprintf("%q=%v;", scored.Member, scored.Score)
		}
	case "hash":
		content.Value = fmt.Sprintf("%q", client.HGetAll(ctx, name).Val())
	case "stream":
		// The typed reply loses the order of an entry's fields.
		content.Value = fmt.Sprintf("%q", client.Do(ctx, "xrange", name, "-", "+").Val())
		for _, group := range client.XInfoGroups(ctx, name).Val() {
			content.Value += fmt.Sprintf(" %q at %s", group.Name, group.LastDeliveredID)
			all := &redis.XPendingExtArgs{Stream: name, Group: group.Name, Start: "-", End: "+", Count: max(1, group.Pending)}
			for _, pending := range client.XPendingExt(ctx, all).Val() {
				content.Value += fmt.Sprintf(", %s with %q", pending.ID, pending.Consumer)
			}
		}
	}
	content.Value = kind + " " + content.Value
	return content
}

// Differs describes one difference from the wanted contents, or nothing if there is none.
func (c Contents) Differs(want Contents) string {
	for name, wanted := range want {
		switch got, exists := c[name]; {
		case !exists:
			return fmt.Sprintf("%.80q is missing", name)
		case got.Value != wanted.Value:
			return fmt.Sprintf("%.80q is %.200q, want %.200q", name, got.Value, wanted.Value)
		case got.Expiry.Sub(wanted.Expiry).Abs() > expirySlack:
			return fmt.Sprintf("%.80q expires at %v, want %v", name, got.Expiry, wanted.Expiry)
		}
	}
	for name := range c {
		if _, wanted := want[name]; !wanted {
			return fmt.Sprintf("%.80q should not exist", name)
		}
	}
	return ""
}
