package keyspace

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Group is a family of names, such as user:<n>:tags. Printing or marshalling it gives the
// spelling that [ParseGroup] reads. It means the same in every run.
type Group struct{ shape string }

// GroupOf returns the narrowest group that holds the name.
func GroupOf(name Name) Group {
	shape, _ := appendShape(nil, name)
	return Group{string(shape)}
}

// ParseGroup reads a group as rdtop prints it.
func ParseGroup(spelt string) (Group, error) {
	var shape []byte
	for rest := spelt; ; {
		text, _, more := strings.Cut(rest, "<")
		literal := ParseName(text)
		if err := checkLiteral(literal); err != nil {
			return Group{}, err
		}
		shape, rest = append(shape, literal...), rest[len(text):]
		if !more {
			break
		}
		class := slices.IndexFunc(placeholders[:], func(p string) bool { return p != "" && strings.HasPrefix(rest, p) })
		if class < 0 {
			return Group{}, fmt.Errorf(`the placeholders are %s; write a literal < as \x3c`, strings.Join(placeholders[1:], " "))
		}
		shape, rest = append(shape, byte(class)), rest[len(placeholders[class]):]
	}
	group := Group{string(shape)}
	if !group.wildcardsStandAlone() {
		return Group{}, errors.New("<*> stands for one whole segment, and <...> for all the last ones")
	}
	return group, nil
}

// checkLiteral refuses text that no shape holds, since such a group would silently select nothing.
func checkLiteral(literal Name) error {
	if _, seen := until(string(literal), 0); seen&control != 0 {
		return errors.New("binary data is written <bin>")
	}
	for rest := string(literal); rest != ""; {
		length, seen := until(rest, separator|joiner)
		if word := rest[:length]; seen&digit != 0 {
			if shape := string(appendWord(nil, word, seen)); shape != word {
				return fmt.Errorf("%s is written %s in a group; select one value by prefix or pattern", Name(word), Group{shape})
			}
		}
		rest = rest[min(length+1, len(rest)):]
	}
	return nil
}

func (g Group) wildcardsStandAlone() bool {
	for rest, ends := g.shape, g.segmentEnds(); rest != ""; {
		label, end, after := cutSegment(rest, ends)
		if end != 0 {
			label = label[:len(label)-1]
		}
		wild := strings.ContainsAny(label, string([]byte{anySegment, anyTail}))
		if wild && (len(label) > 1 || label[0] == anyTail && end != 0) {
			return false
		}
		rest = after
	}
	return true
}

func (g Group) segmentEnds() kind {
	if length, _ := until(g.shape, separator); length < len(g.shape) {
		return separator
	}
	return joiner
}

// String returns the group's spelling. A literal < is \x3c, so text never reads as a placeholder.
func (g Group) String() string {
	var spelt strings.Builder
	for rest := g.shape; ; {
		length, _ := until(rest, control)
		spelt.WriteString(strings.ReplaceAll(Spell(rest[:length]), "<", `\x3c`))
		if length == len(rest) {
			return spelt.String()
		}
		spelt.WriteString(placeholders[rest[length]])
		rest = rest[length+1:]
	}
}

// MarshalText implements [encoding.TextMarshaler].
func (g Group) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (g *Group) UnmarshalText(text []byte) (err error) {
	*g, err = ParseGroup(string(text))
	return err
}

// Match reports whether the name belongs to the group.
func (g Group) Match(name Name) bool {
	var buffer [128]byte
	return g.matchShape(appendShape(buffer[:0], name))
}

// Covers reports whether every name of the other group belongs to this one.
func (g Group) Covers(other Group) bool {
	return g.matchShape([]byte(other.shape), other.segmentEnds())
}

func (g Group) matchShape(shape []byte, ends kind) bool {
	for rest, ownEnds := g.shape, g.segmentEnds(); ; {
		want, wantEnd, wantRest := cutSegment(rest, ownEnds)
		got, gotEnd, gotRest := cutSegment(shape, ends)
		switch {
		case want != "" && want[0] == anyTail:
			return true
		case wantEnd != gotEnd, len(got) > 0 && got[0] == anyTail:
			return false
		case want != string(got) && (want == "" || want[0] != anySegment):
			return false
		case wantEnd == 0:
			return true
		}
		rest, shape = wantRest, gotRest
	}
}

// Prefix returns the literal bytes that every name of the group starts with.
func (g Group) Prefix() Name {
	length, _ := until(g.shape, control)
	return Name(g.shape[:length])
}

// suffix returns the literal bytes after the last placeholder.
func (g Group) suffix() Name {
	at := len(g.shape)
	for at > 0 && !isPlaceholder(g.shape[at-1]) {
		at--
	}
	return Name(g.shape[at:])
}
