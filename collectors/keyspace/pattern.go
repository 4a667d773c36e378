package keyspace

import (
	"regexp"
	"strings"
)

// Pattern is a Redis glob as raw bytes, as SCAN's MATCH takes it.
type Pattern string

var globEscape = regexp.MustCompile(`(?s)\\(x[0-9a-fA-F]{2}|.)`)

// ParsePattern reads a glob as typed. Beyond what Redis accepts, \xNN is that literal byte.
func ParsePattern(typed string) Pattern {
	return Pattern(globEscape.ReplaceAllStringFunc(typed, func(escape string) string {
		if len(escape) != len(`\xNN`) || escape[1] != 'x' {
			return escape
		}
		// A quoted byte cannot be an end of a range, so only one with a meaning is quoted.
		literal := string(ParseName(escape))
		if strings.ContainsAny(literal, `\*?[]^-`) {
			return `\` + literal
		}
		return literal
	}))
}

// String returns the pattern as it is safe to show, with its own backslashes left single.
func (p Pattern) String() string {
	pieces := strings.Split(string(p), `\`)
	for i, piece := range pieces {
		pieces[i] = Spell(piece)
		if i > 0 && !strings.HasPrefix(pieces[i], `\`) {
			pieces[i] = `\` + pieces[i]
		}
	}
	return strings.Join(pieces, "")
}

var wildcard = regexp.MustCompile(`\*|<[a-z.]+>`)

// HasWildcard reports whether text that is taken literally was probably meant as a glob or a group.
func HasWildcard(text string) bool { return wildcard.MatchString(text) }

var globQuoter = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`)

// quoteGlob returns the glob that matches only these bytes.
func quoteGlob(literal Name) string { return globQuoter.Replace(string(literal)) }

// Containing returns the pattern of the names that hold the text, with ASCII letters in either case.
func Containing(text Name) Pattern {
	glob := []byte{'*'}
	for _, b := range []byte(text) {
		if lower := b | ' '; 'a' <= lower && lower <= 'z' {
			glob = append(glob, '[', lower, lower&^' ', ']')
		} else {
			glob = append(glob, '\\', b)
		}
	}
	return Pattern(append(glob, '*'))
}

// Match answers as SCAN's MATCH does, in time bounded by the product of the two lengths:
// only the latest star is ever tried again.
func (p Pattern) Match(name Name) bool {
	if name == "" {
		return p == "" || p == "*"
	}
	at, afterStar, retry := 0, -1, 0
	for read := 0; read < len(name); {
		if at < len(p) && p[at] == '*' {
			if at++; at == len(p) {
				return true
			}
			afterStar, retry = at, read
			continue
		}
		if width, ok := p[at:].matchByte(name[read]); ok {
			at, read = at+width, read+1
			continue
		}
		if afterStar < 0 {
			return false
		}
		retry++
		at, read = afterStar, retry
	}
	return strings.Trim(string(p[at:]), "*") == ""
}

// matchByte tests a byte against the pattern's first element, and returns that element's width.
func (p Pattern) matchByte(b byte) (width int, ok bool) {
	switch {
	case p == "":
		return 0, false
	case p[0] == '?':
		return 1, true
	case p[0] == '[':
		return p.matchSet(b)
	case p[0] == '\\' && len(p) > 1:
		return 2, p[1] == b
	}
	return 1, p[0] == b
}

// matchSet keeps Redis's quirks: a set may be left open, and a range may run backwards or end in
// the bracket. Its bytes compare as unsigned; a server's do so only on some processors.
func (p Pattern) matchSet(b byte) (width int, ok bool) {
	at, negated := 1, len(p) > 1 && p[1] == '^'
	if negated {
		at++
	}
	for at < len(p) && p[at] != ']' {
		switch {
		case p[at] == '\\' && at+1 < len(p):
			ok, at = ok || p[at+1] == b, at+2
		case at+2 < len(p) && p[at+1] == '-':
			from, to := p[at], p[at+2]
			ok, at = ok || min(from, to) <= b && b <= max(from, to), at+3
		default:
			ok, at = ok || p[at] == b, at+1
		}
	}
	return min(at+1, len(p)), ok != negated
}

// suitsServers reports whether every server would match the pattern as we do, and quickly. Older
// ones take exponential time over many stars, and on x86 bytes above 127 sort first in a range.
func (p Pattern) suitsServers() bool {
	_, set, _ := strings.Cut(string(p), "[")
	_, seen := until(set, 0)
	return strings.Count(string(p), "*") <= 2 && seen&nonASCII == 0
}

// prefix returns literal bytes that every match starts with.
func (p Pattern) prefix() Name {
	if at := strings.IndexAny(string(p), `*?[\`); at >= 0 {
		return Name(p[:at])
	}
	return Name(p)
}
