package footprint

// The encodings, as OBJECT ENCODING names them.
const (
	Int        = "int"
	Embstr     = "embstr"
	Raw        = "raw"
	Listpack   = "listpack"
	ListpackEx = "listpackex"
	Ziplist    = "ziplist"
	Intset     = "intset"
	Quicklist  = "quicklist"
	Hashtable  = "hashtable"
	Skiplist   = "skiplist"
)

// Key is the part of a key that costs the same whatever its value.
type Key struct {
	NameLength int64
	HasTTL     bool
}

// Element is a string's value, or one item of a collection.
type Element struct {
	Length int64
	// Integer is set for a whole number of Length digits, which servers can store as a number.
	Integer bool
}

const (
	// embeddedLimit is the longest string that shares the allocation of a plain object.
	embeddedLimit = 44
	// embeddedWithKeyLimit is the same for name and string together, on Redis 8.2 and later.
	embeddedWithKeyLimit = 41
	// roomyName is the length from which a name gets room for an expiry before it has one.
	roomyName = 128
)

// Overhead returns the cost of a key without its value's own structures: the name, the object,
// the expiry, and the key's [Model.IndexShare].
func (m *Model) Overhead(key Key) Cost {
	if !m.keyInObject {
		return m.besideObject(key).Plus(m.measured(objectSize))
	}
	size := objectSize + inObject(key)
	if key.NameLength >= roomyName && !key.HasTTL {
		size += expirySize
	}
	return m.besideObject(key).Plus(m.measured(size))
}

// StringKey returns the whole cost of a key that holds a string, and the encoding it gets.
func (m *Model) StringKey(key Key, value Element) (Cost, string) {
	if value.Integer {
		return m.Overhead(key), Int
	}
	size := objectSize + fullTextSize(value.Length)
	if m.keyInObject {
		size += inObject(key)
	}
	var embeds bool
	switch {
	case m.wideEmbedding:
		size -= min(pointerSize, fullTextSize(value.Length)) // the string lies over the pointer
		embeds = size <= 128
	case m.keyInObject && m.flavour == Valkey:
		embeds = size <= 64
	case m.keyInObject:
		embeds = key.NameLength+value.Length <= embeddedWithKeyLimit
	default:
		embeds = value.Length <= embeddedLimit
	}
	if !embeds {
		return m.Overhead(key).Plus(m.text(value.Length)), Raw
	}
	object := m.measured(size)
	if m.ziplists {
		object.Reported = objectSize + value.Length + 2
	}
	return m.besideObject(key).Plus(object), Embstr
}

// Rounding returns how much of a string key's cost is the allocator's rounding of the block
// that holds the value. It is 0 for a value that lies in the key's own object.
func (m *Model) Rounding(key Key, length int64) int64 {
	if _, encoding := m.StringKey(key, Element{Length: length}); encoding != Raw {
		return 0
	}
	return m.sizeClass(textSize(length)) - textSize(length)
}

// inObject is what a key adds to an object that holds it.
func inObject(key Key) int64 {
	size := 1 + textSize(key.NameLength)
	if key.HasTTL {
		size += expirySize
	}
	return size
}

// besideObject is what a key costs outside its object.
func (m *Model) besideObject(key Key) Cost {
	cost := Cost{Used: m.IndexShare(key)}
	if !m.keyInObject {
		cost = cost.Plus(m.text(key.NameLength))
		cost.Reported += entrySize
	}
	return cost
}

// IndexShare returns what a key takes, on average, of its database's tables of keys and of
// expiries. The tables double as they fill, so [Model.Index] is exact where this is not.
func (m *Model) IndexShare(key Key) int64 {
	var share int64
	switch {
	case m.buckets:
		share = 14
	case m.keyInObject:
		share = 16
	default:
		share = 12 + m.sizeClass(entrySize)
	}
	if key.HasTTL {
		return 2 * share
	}
	return share
}

// Index returns the size of a database's table of that many keys, or of that many expiries.
func (m *Model) Index(keys int64) int64 { return m.table(keys, m.keyInObject).Used }
