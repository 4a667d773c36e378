package doctor

import (
	"sort"
	"strconv"

	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
)

const specimensPerGroup = 32

// specimen is a key that stands for part of its group.
type specimen struct {
	keyspace.Record
	// weight is the bytes that it stands for, and listedBytes its size as its group counted it.
	weight      float64
	listedBytes int64
	// member and value are its mean element, as in [footprint.Shape].
	member, value footprint.Element
	// extra is what it takes beyond its shape.
	extra int64
	// measured is set if its length and its longest element are known, and not inferred.
	measured bool
}

func (s specimen) shape() footprint.Shape {
	return footprint.Shape{Key: footprint.KeyOf(&s.Record), Type: s.Type, Encoding: s.Encoding, Elements: s.Elements.Value, Member: s.member, Value: s.value}
}

// specimensOf draws some keys from each of the main groups.
func specimensOf(c *count) map[keyspace.Path][]specimen {
	specimens := map[keyspace.Path][]specimen{}
	for _, row := range mainGroups(c.Summary) {
		selector := row.Selector()
		var drawn []specimen
		for _, r := range c.drawn {
			if selector.Match(&r) {
				drawn = append(drawn, specimen{Record: r, weight: max(float64(r.Bytes), c.drawnFrom), listedBytes: r.Bytes})
			}
		}
		// They are in order of priority, which favours large keys: take them evenly.
		for i := range min(len(drawn), specimensPerGroup) {
			specimens[row.Path] = append(specimens[row.Path], drawn[i*max(len(drawn), specimensPerGroup)/specimensPerGroup])
		}
	}
	return specimens
}

// infer works out the mean element from the key's size, for a key whose elements were not read.
func (s *specimen) infer(model *footprint.Model) {
	s.measured = s.Elements.Known && (s.Type == keyspace.String || s.Largest.Known)
	switch s.Type {
	case keyspace.String:
		const typicalDigits = 6
		if s.member = (footprint.Element{Length: s.Elements.Value, Integer: s.Encoding == footprint.Int}); s.Elements.Known {
			return
		}
		if s.member.Integer {
			s.member.Length = typicalDigits
			return
		}
	case keyspace.SortedSet:
		s.value = footprint.Element{Length: 10, Integer: true}
	}
	longest := s.Bytes
	if s.Largest.Known {
		longest = s.Largest.Value
	}
	// Size classes hide up to a few bytes: take the middle of the lengths that fit.
	reaching := func(bytes int64) int64 {
		return int64(sort.Search(int(longest), func(length int) bool {
			s.setLength(int64(length))
			return model.Estimate(s.shape()).Reported >= bytes
		}))
	}
	s.setLength((reaching(s.Bytes-s.Bytes/50) + reaching(s.Bytes+s.Bytes/50)) / 2)
}

func (s *specimen) setLength(length int64) {
	if s.member.Length = length; s.Type == keyspace.Hash {
		const typicalField = 8
		s.member.Length, s.value.Length = min(length, typicalField), length
	}
}

// measure takes in the reply to HSCAN, SSCAN or ZSCAN.
func (s *specimen) measure(items []string, model *footprint.Model) {
	var members, values []string
	for i, item := range items {
		if s.Type == keyspace.Set || i%2 == 0 {
			members = append(members, item)
		} else {
			values = append(values, item)
		}
	}
	var longestMember, longestValue int64
	s.member, longestMember = meanOf(members)
	if s.value, longestValue = meanOf(values); s.Type == keyspace.SortedSet {
		longestValue = 0 // a score does not count against the limit
	}
	s.Largest, s.measured = keyspace.Some(max(longestMember, longestValue)), len(members) > 0
	s.extra = s.beyondShape(members, values, model)
}

// beyondShape returns what the key takes beyond a key of mean elements: each element has a size
// class of its own, and a table that has just grown keeps its old half until the rehash ends.
func (s *specimen) beyondShape(members, values []string, model *footprint.Model) int64 {
	cost := func(member, value int64) footprint.Cost {
		switch s.Type {
		case keyspace.Hash:
			return model.HashField(member, value, false)
		case keyspace.Set:
			return model.SetMember(member)
		}
		return model.SortedMember(member)
	}
	uneven := cost(s.member.Length, s.value.Length).Times(-int64(len(members)))
	for i, member := range members {
		var value string
		if i < len(values) {
			value = values[i]
		}
		uneven = uneven.Plus(cost(int64(len(member)), int64(len(value))))
	}
	oldTable := 8 * s.Elements.Value
	unexplained := s.Bytes - model.Estimate(s.shape()).Plus(uneven).Reported
	return uneven.Used + max(-oldTable, min(unexplained, oldTable))
}

func meanOf(items []string) (mean footprint.Element, longest int64) {
	mean.Integer = len(items) > 0
	for _, item := range items {
		n, err := strconv.ParseInt(item, 10, 64)
		mean.Integer = mean.Integer && err == nil && strconv.FormatInt(n, 10) == item
		mean.Length, longest = mean.Length+int64(len(item)), max(longest, int64(len(item)))
	}
	mean.Length = int64(share(mean.Length, int64(len(items))) + 0.5)
	return mean, longest
}
