package actions

import (
	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// cleaning is the families of names that a job rids of keys without a TTL.
type cleaning struct {
	DB       keyspace.Maybe[int] `json:"db"`
	Prefixes []keyspace.Name     `json:"prefixes,omitempty"`
	Patterns []keyspace.Name     `json:"patterns,omitempty"`
	Groups   []keyspace.Group    `json:"groups,omitempty"`
	Except   []keyspace.Name     `json:"except,omitempty"`
}

// cleaningOf returns nil for a request that leaves some such keys in each family.
func cleaningOf(request *Request) *cleaning {
	selector := request.Selector
	if request.Copy || selector.Conditions != (keyspace.Conditions{NoTTL: selector.NoTTL}) {
		return nil
	}
	c := &cleaning{DB: request.DB, Prefixes: selector.Prefixes, Except: selector.Except}
	for _, pattern := range selector.Patterns {
		c.Patterns = append(c.Patterns, keyspace.Name(pattern))
	}
	for _, rule := range selector.Groups {
		if len(rule.Without) == 0 && rule.Node == "" && (!rule.DB.Known || !c.DB.Known || c.DB == rule.DB) {
			if c.Groups = append(c.Groups, rule.Group); rule.DB.Known {
				c.DB = rule.DB
			}
		}
	}
	if len(c.Prefixes)+len(c.Patterns)+len(c.Groups) == 0 {
		return nil
	}
	return c
}

// Cleaned returns what finished jobs have cleaned on a server, for the doctor to watch.
func (s *Store) Cleaned(topology *server.Topology) []doctor.Cleaned {
	manifests, _ := s.manifests()
	var cleaned []doctor.Cleaned
	for _, m := range manifests {
		if m.Cleans == nil || m.State != Done || m.UndoneBy != "" || !m.Whole() || !m.Source.mayBe(topology) {
			continue
		}
		selector := keyspace.Selector{Prefixes: m.Cleans.Prefixes, Except: m.Cleans.Except}
		for _, pattern := range m.Cleans.Patterns {
			selector.Patterns = append(selector.Patterns, keyspace.Pattern(pattern))
		}
		for _, group := range m.Cleans.Groups {
			selector.Groups = append(selector.Groups, keyspace.GroupRule{Group: group})
		}
		cleaned = append(cleaned, doctor.Cleaned{Selector: selector, DB: m.Cleans.DB, At: m.Ended})
	}
	return cleaned
}
