package keyspace

import (
	"encoding/hex"
	"strconv"
	"strings"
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
	const hexDigits = "0123456789abcdef"
	at := plainLength(raw)
	if at == len(raw) {
		return raw
	}
	spelt := append(make([]byte, 0, at+4*(len(raw)-at)), raw[:at]...)
	for at < len(raw) {
		if b := raw[at]; b == '\\' {
			spelt = append(spelt, b, b)
		} else {
			spelt = append(spelt, '\\', 'x', hexDigits[b>>4], hexDigits[b&15])
		}
		rest := raw[at+1:]
		plain := plainLength(rest)
		spelt, at = append(spelt, rest[:plain]...), at+1+plain
	}
	return string(spelt)
}

// plainLength measures the text at the start that is its own spelling.
func plainLength(raw string) int {
	for at, r := range raw {
		switch {
		case ' ' <= r && r <= '~' && r != '\\':
		case r <= '\x7f', r == utf8.RuneError && !strings.HasPrefix(raw[at:], "\ufffd"), !strconv.IsPrint(r):
			return at
		}
	}
	return len(raw)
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
