package keyspace

import "encoding/json"

// Maybe is a figure that may be unknown, which is not the same as zero. Unknown is null in JSON.
type Maybe[T any] struct {
	Value T
	Known bool
}

// Some returns a known figure.
func Some[T any](value T) Maybe[T] { return Maybe[T]{Value: value, Known: true} }

// MarshalJSON implements [json.Marshaler].
func (m Maybe[T]) MarshalJSON() ([]byte, error) {
	if !m.Known {
		return []byte("null"), nil
	}
	return json.Marshal(m.Value)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (m *Maybe[T]) UnmarshalJSON(data []byte) error {
	*m = Maybe[T]{Known: string(data) != "null"}
	return json.Unmarshal(data, &m.Value)
}
