package keyspace

import (
	"iter"
	"slices"
	"strings"
)

// Selector chooses keys. A key must match one of the name rules, if there are any, and
// every condition.
type Selector struct {
	Prefixes []Name
	Patterns []Pattern
	Groups   []GroupRule
	// Names, unless nil, is a name rule even when it is empty.
	Names *NameSet

	// Except leaves out the names that start with any of these.
	Except []Name
	Conditions
}

// GroupRule selects a group, or the part of it that one row of a tree counted.
type GroupRule struct {
	Group Group
	DB    Maybe[int]
	// Node, unless empty, limits the rule to the keys of one cluster primary.
	Node string
	// Without holds the rows beside a <*>, which the group would otherwise include.
	Without []Group
}

// HasNames reports whether there is any name rule.
func (s *Selector) HasNames() bool { return s.Names != nil || s.hasOpenRules() }

func (s *Selector) hasOpenRules() bool { return len(s.Prefixes)+len(s.Patterns)+len(s.Groups) > 0 }

// MatchName reports whether the key can match, as far as its name and database tell.
func (s *Selector) MatchName(key Key) bool { return s.matchName(key, "") }

// Match reports whether the selector chooses the record.
func (s *Selector) Match(r *Record) bool {
	return s.Conditions.Match(r) && s.matchName(r.Key(), r.Node)
}

func (s *Selector) matchName(key Key, node string) bool {
	startsName := func(prefix Name) bool { return strings.HasPrefix(string(key.Name), string(prefix)) }
	if slices.ContainsFunc(s.Except, startsName) {
		return false
	}
	return !s.HasNames() ||
		slices.ContainsFunc(s.Prefixes, startsName) ||
		slices.ContainsFunc(s.Patterns, func(p Pattern) bool { return p.Match(key.Name) }) ||
		len(s.Groups) > 0 && s.matchGroups(key, node) ||
		s.Names != nil && s.Names.Has(key)
}

func (s *Selector) matchGroups(key Key, node string) bool {
	var buffer [128]byte
	shape, ends := appendShape(buffer[:0], key.Name)
	holds := func(g Group) bool { return g.matchShape(shape, ends) }
	for i := range s.Groups {
		rule := &s.Groups[i]
		elsewhere := rule.DB.Known && rule.DB.Value != key.DB || rule.Node != "" && node != "" && rule.Node != node
		if !elsewhere && holds(rule.Group) && !slices.ContainsFunc(rule.Without, holds) {
			return true
		}
	}
	return false
}

// Glob returns a pattern for SCAN's MATCH that lets every selected name through, and perhaps
// others.
func (s *Selector) Glob() string {
	var prefixes []Name
	prefixes = append(prefixes, s.Prefixes...)
	for _, pattern := range s.Patterns {
		prefixes = append(prefixes, pattern.prefix())
	}
	for _, rule := range s.Groups {
		prefixes = append(prefixes, rule.Group.Prefix())
	}
	if names := s.Names.inOrder(); len(names) > 0 {
		prefixes = append(prefixes, s.Names.key(names[0]).Name, s.Names.key(names[len(names)-1]).Name)
	}
	switch {
	case len(prefixes) == 0:
		return "*"
	case len(prefixes) == 1 && len(s.Patterns) == 1 && s.Patterns[0].suitsServers():
		return string(s.Patterns[0])
	case len(prefixes) == 1 && len(s.Groups) == 1 && string(prefixes[0]) != s.Groups[0].Group.shape:
		return quoteGlob(prefixes[0]) + "*" + quoteGlob(s.Groups[0].Group.suffix())
	}
	first, last := slices.Min(prefixes), slices.Max(prefixes)
	shared := 0
	for shared < len(first) && first[shared] == last[shared] {
		shared++
	}
	return quoteGlob(first[:shared]) + "*"
}

// Keys lists the keys of a selector whose only rule is exact names, so that no scan is needed;
// otherwise ok is false. A name without a database is listed in each of defaultDBs. No key comes
// twice. The conditions are still to be checked.
func (s *Selector) Keys(defaultDBs ...int) (keys iter.Seq[Key], ok bool) {
	if s.Names == nil || s.hasOpenRules() {
		return nil, false
	}
	exceptions := Selector{Except: s.Except}
	return func(yield func(Key) bool) {
		var everywhere Maybe[Name]
		for name, db := range s.Names.All() {
			dbs := []int{db.Value}
			if !db.Known {
				dbs, everywhere = defaultDBs, Some(name)
			} else if everywhere == Some(name) && slices.Contains(defaultDBs, db.Value) {
				continue
			}
			for _, db := range dbs {
				if key := (Key{db, name}); exceptions.MatchName(key) && !yield(key) {
					return
				}
			}
		}
	}, true
}

// Union joins the name rules of marked rows, each of which has at least one. A mark's only
// condition is NoTTL. If one has it all get it, so that no key is selected that no mark selected.
func Union(marks ...*Selector) *Selector {
	if len(marks) == 0 {
		return &Selector{Names: &NameSet{}}
	}
	all := &Selector{}
	for _, mark := range marks {
		all.Prefixes = append(all.Prefixes, mark.Prefixes...)
		all.Patterns = append(all.Patterns, mark.Patterns...)
		all.Groups = append(all.Groups, mark.Groups...)
		all.Except = append(all.Except, mark.Except...)
		if mark.Names != nil && all.Names == nil {
			all.Names = &NameSet{}
		}
		for name, db := range mark.Names.All() {
			all.Names.Add(name, db)
		}
		all.NoTTL = all.NoTTL || mark.NoTTL
	}
	return all
}
