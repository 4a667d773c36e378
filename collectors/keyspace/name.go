package keyspace

import (
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Name is a key's name as raw bytes. Printing or marshalling it gives its spelling;
// string(name) gives the bytes.
type Name string

// String returns the name's spelling, which is safe to show and which [ParseName] reverses.
func (n Name) String() string { return Spell(string(n)) }

// Brief returns the spelling of at most the first 120 bytes, for a line that people read.
func (n Name) Brief() string {
	const shown = 120
	if len(n) <= shown {
		return n.String()
	}
	end := shown
	for end > shown-utf8.UTFMax && !utf8.RuneStart(n[end]) {
		end--
	}
	return n[:end].String() + "..."
}

// MarshalText implements [encoding.TextMarshaler].
func (n Name) MarshalText() ([]byte, error) { return []byte(n.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (n *Name) UnmarshalText(text []byte) error {
	*n = ParseName(string(text))
	return nil
}

// Spell makes any bytes from a server or a file safe to show. Printable UTF-8 stands as it
// is, a backslash is doubled, and any other byte becomes \xNN.
func Spell(raw string) string {
	var spelt []byte
	copied := 0
	for at := 0; at < len(raw); {
		r, size := utf8.DecodeRuneInString(raw[at:])
		if r != '\\' && unicode.IsPrint(r) && (r != utf8.RuneError || size > 1) {
			at += size
			continue
		}
		spelt = append(spelt, raw[copied:at]...)
		if r == '\\' {
			spelt = append(spelt, `\\`...)
		} else {
			spelt = hex.AppendEncode(append(spelt, `\x`...), []byte{raw[at]})
		}
		at++
		copied = at
	}
	if spelt == nil {
		return raw
	}
	return string(append(spelt, raw[copied:]...))
}

// ParseName reverses [Spell]. A backslash that starts neither \\ nor \xNN stands for itself,
// so that App\Models can be typed as it reads.
func ParseName(spelt string) Name {
	var raw []byte
	for {
		before, after, found := strings.Cut(spelt, `\`)
		if !found && raw == nil {
			return Name(spelt)
		}
		raw = append(raw, before...)
		if !found {
			return Name(raw)
		}
		if len(after) >= 3 && after[0] == 'x' {
			if decoded, err := hex.DecodeString(after[1:3]); err == nil {
				raw, spelt = append(raw, decoded...), after[3:]
				continue
			}
		}
		raw, spelt = append(raw, '\\'), strings.TrimPrefix(after, `\`)
	}
}
