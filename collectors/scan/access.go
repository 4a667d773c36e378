package scan

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

const (
	// giveUpAfter is how many refusals, with no success, mark a prefix as closed.
	giveUpAfter = 16
	maxPrefixes = 10_000
	maxPrefix   = 128
	open        = -1
)

// access keeps a scan from the keys that the user's ACL denies, since SCAN lists them all and
// each attempt goes to the server's ACL log. A nil access allows every key.
type access struct {
	// patterns are the user's own, if it may read them.
	patterns []keyspace.Pattern

	// Otherwise refusals counts them by prefix, or is open for a prefix with a permitted key.
	mu       sync.Mutex
	refusals map[keyspace.Name]int
	// streak counts the permitted keys since the last refusal.
	streak int
}

func learnAccess(ctx context.Context, node *server.Node, user string) *access {
	if !node.Can.SomeKeysOnly {
		return nil
	}
	a := &access{refusals: map[keyspace.Name]int{}}
	rules := redis.NewSliceCmd(ctx, "acl", "getuser", cmp.Or(user, "default"))
	if node.DB(0).Exec(ctx, rules) == nil {
		a.patterns = keyPatterns(rules.Val())
	}
	return a
}

// keyPatterns finds the readable patterns in an ACL GETUSER reply: a list on Redis 6, and
// later one line of rules for the user and one for each of its selectors.
func keyPatterns(reply []any) (patterns []keyspace.Pattern) {
	for i, item := range reply {
		isKeys := i > 0 && reply[i-1] == "keys"
		switch item := item.(type) {
		case string:
			for rule := range strings.FieldsSeq(item) {
				if mode, pattern, _ := strings.Cut(rule, "~"); isKeys && mode != "%W" {
					patterns = append(patterns, keyspace.Pattern(pattern))
				}
			}
		case []any:
			if !isKeys {
				patterns = append(patterns, keyPatterns(item)...)
				continue
			}
			for _, pattern := range item {
				text, _ := pattern.(string)
				patterns = append(patterns, keyspace.Pattern(text))
			}
		}
	}
	return patterns
}

func (a *access) allows(name keyspace.Name) bool {
	if a == nil {
		return true
	}
	if a.patterns != nil {
		return slices.ContainsFunc(a.patterns, func(p keyspace.Pattern) bool { return p.Match(name) })
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return !slices.ContainsFunc(prefixes(name), func(prefix keyspace.Name) bool { return a.refusals[prefix] >= giveUpAfter })
}

// batchLimit keeps batches small while there may be much to learn.
func (a *access) batchLimit() int {
	if a == nil || a.patterns != nil {
		return math.MaxInt
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return giveUpAfter + a.streak
}

func (a *access) learn(name keyspace.Name, permitted bool) {
	if a == nil || a.patterns != nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.streak++; !permitted {
		a.streak = 0
	}
	for _, prefix := range prefixes(name) {
		switch count, known := a.refusals[prefix]; {
		case count == open, !known && len(a.refusals) >= maxPrefixes:
		case permitted:
			a.refusals[prefix] = open
		default:
			a.refusals[prefix]++
		}
	}
}

// prefixes returns the name up to each of its first separators, or else its first byte.
func prefixes(name keyspace.Name) (found []keyspace.Name) {
	const depth = 3
	for i := 0; i < min(len(name), maxPrefix) && len(found) < depth; i++ {
		if strings.IndexByte(":/._-|", name[i]) >= 0 {
			found = append(found, keyspace.Name(strings.Clone(string(name[:i+1]))))
		}
	}
	if found == nil {
		return []keyspace.Name{keyspace.Name(strings.Clone(string(name[:min(len(name), 1)])))}
	}
	return found
}
