package keyspace

import (
	"strings"
	"unicode/utf8"
)

const (
	// maxSegments and maxSegmentBytes bound a shape, and the work of making it, for any name.
	maxSegments     = 16
	maxSegmentBytes = 256
	// javaString starts a name written by Java's serialiser. Two bytes of length follow it.
	javaString = "\xac\xed\x00\x05t"
)

// appendShape appends the name with each id replaced by its placeholder. It also returns the
// kind of byte that ends the shape's segments. The result depends on the name alone.
func appendShape(shape []byte, name Name) ([]byte, kind) {
	rest := string(name)
	if len(rest) >= len(javaString)+2 && strings.HasPrefix(rest, javaString) {
		shape, rest = append(shape, javaHeader), rest[len(javaString)+2:]
	}
	afterColon, endsAtColon := len(shape), joiner
	for ends, segments := joiner, 0; segments < maxSegments; segments++ {
		length, seen := until(rest, separator)
		switch segment := rest[:length]; {
		case seen&control != 0 || seen&nonASCII != 0 && !utf8.ValidString(segment):
			// Binary ids hold separators by chance, so only the colons before one are believed.
			return append(shape[:afterColon], anyBinary), endsAtColon
		case length > maxSegmentBytes:
			shape = append(shape, anyLong)
		case length == 4 && seen&^hexDigit == 0 && ipv6Length(rest) > 0:
			shape, length = append(shape, anyAddress), ipv6Length(rest)
		case seen&joiner == 0:
			shape = appendWord(shape, segment, seen)
		default:
			shape = appendWords(shape, segment, seen)
		}
		if length == len(rest) {
			if ends == joiner {
				shape = limitDepth(shape)
			}
			return shape, ends
		}
		shape, ends = append(shape, rest[length]), separator
		if rest[length] == ':' {
			afterColon, endsAtColon = len(shape), separator
		}
		rest = rest[length+1:]
	}
	return append(shape, anyTail), separator
}

func limitDepth(shape []byte) []byte {
	segments := 0
	for at, b := range shape {
		if kinds[b]&joiner != 0 {
			if segments++; segments == maxSegments {
				return append(shape[:at+1], anyTail)
			}
		}
	}
	return shape
}

func appendWords(shape []byte, segment string, all kind) []byte {
	for {
		var class byte
		var length int
		first, seen := until(segment, joiner)
		if first < len(segment) {
			if all&atSign != 0 {
				class, length = anyEmail, emailLength(segment)
			}
			if length == 0 {
				class, length = classOfCompound(segment, first, seen)
			}
		}
		if length > 0 {
			shape = append(shape, class)
		} else {
			shape, length = appendWord(shape, segment[:first], seen), first
		}
		if segment = segment[length:]; segment == "" {
			return shape
		}
		if endsWord(segment, 0) {
			shape, segment = append(shape, segment[0]), segment[1:]
		}
	}
}

func appendWord(shape []byte, word string, seen kind) []byte {
	if seen&digit == 0 && len(word) < 8 {
		return append(shape, word...)
	}
	if class := classOfWord(word, seen); class != 0 {
		return append(shape, class)
	}
	if seen&digit == 0 || isTerm(word) {
		return append(shape, word...)
	}
	for start := true; word != ""; start = false {
		letters, _ := until(word, digit)
		digits := span(word[letters:], digit)
		after := word[letters+digits:]
		// A lone short number inside a word is spelling, as in k8s, i18n or OAuth2Client.
		if start && letters > 0 && digits <= 2 && after != "" && span(after, ^digit) == len(after) {
			return append(shape, word...)
		}
		shape = append(shape, word[:letters]...)
		if digits > 0 {
			shape = append(shape, anyNumber)
		}
		word = after
	}
	return shape
}

// cutSegment splits a shape after its first segment. The label includes the byte that ends
// the segment; that byte is also returned, and is 0 for the last segment.
func cutSegment[S ~string | ~[]byte](shape S, ends kind) (label S, end byte, rest S) {
	for at := range len(shape) {
		if kinds[shape[at]]&ends != 0 {
			return shape[:at+1], shape[at], shape[at+1:]
		}
	}
	return shape, 0, shape[len(shape):]
}
