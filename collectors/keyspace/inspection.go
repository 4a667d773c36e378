package keyspace

import "errors"

// The bounds of a preview, whatever the size of the value.
const (
	PreviewItems = 50
	// PreviewBytes bounds one label or value; a string's single item may be PreviewStringBytes long.
	PreviewBytes       = 256
	PreviewStringBytes = 4096
)

// ErrNoKey reports that a key to inspect does not exist.
var ErrNoKey = errors.New("the key does not exist")

// Inspection is a close look at one key.
type Inspection struct {
	Record
	Preview []Item
	// Truncated is set when the value holds more than the preview.
	Truncated bool
	// Note says why there is no preview, if there is none.
	Note string
}

// Item is one element of a value, as raw bytes: show it through [Spell].
type Item struct {
	// Label is a field, a score or a stream id. It is empty for strings, lists and sets.
	Label string
	Value string
}

// Add puts an element in the preview, cut to the bounds, and reports whether there was room.
func (i *Inspection) Add(label, value []byte) bool {
	if len(i.Preview) == PreviewItems {
		i.Truncated = true
		return false
	}
	limit := PreviewBytes
	if i.Type == String {
		limit = PreviewStringBytes
	}
	i.Truncated = i.Truncated || len(label) > limit || len(value) > limit
	i.Preview = append(i.Preview, Item{string(label[:min(len(label), limit)]), string(value[:min(len(value), limit)])})
	return true
}
