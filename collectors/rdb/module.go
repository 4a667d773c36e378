package rdb

import (
	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
)

// maxModuleTypes bounds the names that are remembered, which a damaged file could make endless.
const maxModuleTypes = 64

func (s *skimmer) measureModule(r *keyspace.Record) footprint.Cost {
	r.Type = s.moduleType(s.number())
	r.Elements.Known, r.Largest.Known = false, false
	if r.Type == "vectorset" {
		// Its data starts with two unsigned items: the dimension and the number of vectors.
		s.skipNumbers(3)
		r.Elements = keyspace.Some(s.length())
	}
	return s.model.Opaque(s.skipModuleData())
}

// moduleType spells the nine letters that a module's id holds above ten bits of version.
func (s *skimmer) moduleType(id uint64) keyspace.Type {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	if name, known := s.moduleTypes[id]; known {
		return name
	}
	var spelt [9]byte
	for i := range spelt {
		spelt[i] = letters[id>>(58-6*i)&63]
	}
	name := keyspace.Type(spelt[:])
	if s.moduleTypes == nil || len(s.moduleTypes) == maxModuleTypes {
		s.moduleTypes = map[uint64]keyspace.Type{}
	}
	s.moduleTypes[id] = name
	return name
}

// skipModuleData passes over what a module saved, and returns roughly how many bytes it holds.
func (s *skimmer) skipModuleData() (size int64) {
	const end, signed, unsigned, float, double, text = 0, 1, 2, 3, 4, 5
	for {
		switch op := s.number(); op {
		case end:
			return size
		case signed, unsigned:
			s.number()
		case float:
			s.skip(4)
		case double:
			s.skip(8)
		case text:
			size += s.skipText()
		default:
			s.failf("a module's data has no item of kind %d", op)
		}
		size += 8
	}
}
