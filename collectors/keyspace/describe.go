package keyspace

import (
	"fmt"
	"strings"

	"github.com/rdtop/rdtop/internal/units"
)

// String describes the selection in one line that is safe to show.
func (s *Selector) String() string {
	var rules []string
	for _, rule := range s.Groups {
		rules = append(rules, rule.String())
	}
	for _, prefix := range s.Prefixes {
		rules = append(rules, "names starting with "+prefix.Brief())
	}
	for _, pattern := range s.Patterns {
		rules = append(rules, "names matching "+pattern.String())
	}
	if count := s.Names.Len(); count > listed || s.Names != nil && count == 0 {
		rules = append(rules, units.Count(int64(count))+" named keys")
	} else {
		for name := range s.Names.All() {
			rules = append(rules, name.Brief())
		}
	}
	if len(rules) == 0 {
		rules = []string{"all keys"}
	}
	text := strings.TrimSpace(list(rules) + " " + s.Conditions.String())
	if len(s.Except) > 0 {
		var prefixes []string
		for _, prefix := range s.Except {
			prefixes = append(prefixes, prefix.Brief())
		}
		text += ", except names starting with " + list(prefixes)
	}
	return text
}

func (r GroupRule) String() string {
	text := r.Group.String()
	if len(r.Without) > 0 {
		text += " (but not the rows beside it)"
	}
	if r.DB.Value != 0 {
		text += fmt.Sprintf(" in db%d", r.DB.Value)
	}
	if r.Node != "" {
		text += " on " + Spell(r.Node)
	}
	return text
}

// String describes the conditions, and is empty when there are none.
func (c Conditions) String() string {
	var parts []string
	if c.Type != "" {
		parts = append(parts, "of type "+Spell(string(c.Type)))
	}
	if c.NoTTL {
		parts = append(parts, "without a TTL")
	}
	if c.Idle > 0 {
		parts = append(parts, "idle for "+units.Duration(c.Idle)+" or more")
	}
	if c.MinSize > 0 {
		parts = append(parts, "of "+units.Bytes(c.MinSize)+" or more")
	}
	return strings.Join(parts, ", ")
}

// listed is how many items a description names before it only counts them.
const listed = 3

func list(items []string) string {
	if len(items) <= listed {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:listed], ", "), len(items)-listed)
}
