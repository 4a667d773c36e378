package actions

import (
	"context"
	"crypto/sha1"
	_ "embed"
	"encoding/hex"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/scan"
	"github.com/rdtop/rdtop/collectors/server"
)

//go:embed guard.lua
var guardSource string

// The codes that guard.lua gives, after its three counts.
const (
	codeWritten = iota
	codeGone
	codeChanged

	scriptCounts = 3
)

// guardScript is a call of guard.lua. It is sent whole each time, which costs microseconds
// and cannot fail with NOSCRIPT.
type guardScript struct{ *redis.SliceCmd }

// Usage implements [server.Script].
func (s guardScript) Usage() (usage server.Usage) {
	if reply := s.Val(); len(reply) >= scriptCounts {
		usage.Hits, _ = reply[0].(int64)
		usage.Misses, _ = reply[1].(int64)
		usage.Commands, _ = reply[2].(int64)
	}
	return usage
}

func newGuardScript(ctx context.Context, site server.Site, tasks []*task, g guard, writeOf func(*task) write, can powers) guardScript {
	node, conditions := site.Node, g.conditions
	if !node.Can.Memory {
		conditions.MinSize = 0
	}
	// Without PEXPIRETIME, the TTL may have shrunk while the script waited, but not grown.
	expiryCommand, since := "pexpiretime", int64(0)
	if !node.Can.ExpireTime {
		now, _ := node.Last().Clock()
		expiryCommand, since = "pttl", now-clockJitter
	}
	args := make([]any, 0, 9+6*len(tasks))
	args = append(args, "eval", guardSource, 0, expiryCommand, expirySlack(node),
		string(conditions.Type), int64(conditions.Idle.Seconds()), conditions.MinSize, scan.MostSamples)
	for _, t := range tasks {
		expected, reader, digest := int64(-1), "", ""
		if t.record.HasTTL() {
			expected = max(0, t.record.ExpiresAt-since)
		}
		if g.value {
			sum := sha1.Sum([]byte(t.saved.Data))
			reader = readCommands[t.saved.Form]
			digest = hex.EncodeToString(sum[:])
		}
		command, operand := writeOf(t).words(can)
		args = append(args, string(t.Name), expected, reader, digest, command, operand)
	}
	return guardScript{redis.NewSliceCmd(ctx, args...)}
}

// clockJitter allows, in milliseconds, for the server's cached clock.
const clockJitter = 5

// scriptError is the reply to a command inside a script.
type scriptError string

func (e scriptError) Error() string { return string(e) }

// RedisError implements [redis.Error].
func (scriptError) RedisError() {}

func inScript(ctx context.Context, site server.Site, tasks []*task, g guard, writeOf func(*task) write, can powers) error {
	script := newGuardScript(ctx, site, tasks, g, writeOf, can)
	return awaiting(tasks, func() error {
		if err := site.Work(ctx, script); err != nil {
			return err
		}
		// A script that fails as a whole may have written some keys, so they stay in doubt.
		if err := script.Err(); err != nil || len(script.Val()) != scriptCounts+len(tasks) {
			return fmt.Errorf("%s: the script that guards the writes failed: %w", site.Node.Addr, err)
		}
		for i, result := range script.Val()[scriptCounts:] {
			switch t := tasks[i]; result {
			case int64(codeWritten):
			case int64(codeGone):
				t.gone()
			case int64(codeChanged):
				t.status = changed
			default:
				t.refused(scriptError(fmt.Sprint(result)))
			}
		}
		return nil
	})
}
