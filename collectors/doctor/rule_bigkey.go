package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
)

const (
	bigShare    = 0.1
	bigBytes    = 8 << 20
	bigElements = 100_000
	// largeBytes is the least that so many elements can take.
	largeBytes = 2 * bigElements
)

func isBig(r keyspace.Record, memory int64) bool {
	return isHeavy(r, memory) || r.Type != keyspace.String && r.Elements.Value > bigElements
}

func isHeavy(r keyspace.Record, memory int64) bool {
	return r.Bytes > bigBytes && share(r.Bytes, memory) >= bigShare
}

// memoryAround returns the memory of the node that holds a key or, in a dump, of all keys.
func (e *evidence) memoryAround(r keyspace.Record) int64 {
	for _, n := range e.nodes {
		if used := n.Sample.Memory.Used; used.Known && e.keys.owner(n) == r.Node {
			return max(used.Value, r.Bytes)
		}
	}
	return e.keys.Bytes
}

func bigKey(e *evidence) *Finding {
	big := slices.DeleteFunc(slices.Clone(e.keys.large), func(r keyspace.Record) bool { return !isBig(r, e.memoryAround(r)) })
	f := &Finding{
		Severity: Warning,
		Remedy:   "Split it, and read it in parts. Remove it with UNLINK and never DEL: freeing it in the foreground blocks every client.",
	}
	if len(big) == 0 {
		return unnamedBigKey(e, f)
	}
	top := big[0]
	if memory := e.memoryAround(top); isHeavy(top, memory) {
		f.Summary = fmt.Sprintf("One key, %s, holds %s, %s of memory.", nameOfKey(top), e.keys.size(top.Bytes), percent(top.Bytes, memory))
	} else {
		f.Summary = fmt.Sprintf("One key, %s, has %s elements.", nameOfKey(top), units.Count(top.Elements.Value))
	}
	for _, r := range first(big, listed) {
		line := fmt.Sprintf("%s: %s, %s", nameOfKey(r), cmp.Or(keyspace.Spell(string(r.Type)), "key"), units.Bytes(r.Bytes))
		if r.Elements.Known && r.Type != keyspace.String {
			line += ", " + counted(r.Elements.Value, "element")
		}
		if !r.HasTTL() {
			line += ", no TTL"
		}
		f.note("%s", line)
	}
	f.Selector = selectKeys(big...)
	for _, n := range e.nodes {
		for _, name := range []string{"lazyfree-lazy-expire", "lazyfree-lazy-eviction", "lazyfree-lazy-user-del"} {
			if e.keys.owner(n) == top.Node && n.config[name] == "no" {
				f.Commands = append(f.Commands, e.shell.configSet(n.Addr, Setting{name, "yes"})...)
			}
		}
	}
	return f
}

// unnamedBigKey reports a giant that the server's own histogram shows, but a sample has missed.
func unnamedBigKey(e *evidence, f *Finding) *Finding {
	if e.shell.target.DB.Known {
		return nil // the histogram covers every database
	}
	for _, n := range e.nodes {
		for _, kind := range slices.Sorted(maps.Keys(n.Sample.Lengths)) {
			length := n.Sample.Lengths[kind]
			r, unit := keyspace.Record{Type: kind, Elements: keyspace.Some(length)}, "elements"
			if kind == keyspace.String {
				r.Bytes, unit = length+1, "bytes"
			}
			if isBig(r, n.Sample.Memory.Used.Value) {
				f.Summary = fmt.Sprintf("A %s has at least %s %s. A full scan will name it.", kind, units.Count(length), unit)
				f.note("INFO keysizes on %s counts it; it was not among the keys seen", keyspace.Spell(n.Addr))
				f.Selector = &keyspace.Selector{Conditions: keyspace.Conditions{Type: kind}}
				return f
			}
		}
	}
	return nil
}
