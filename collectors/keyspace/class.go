package keyspace

// In a shape, one control byte stands for each placeholder. No literal text holds such a byte,
// since a name's own control bytes become anyBinary.
const (
	anyNumber byte = iota + 1
	anyHex
	anyUUID
	anyDate
	anyAddress
	anyEmail
	anyToken
	anyLong
	anyBinary
	javaHeader
	anySegment
	anyTail
)

var placeholders = [...]string{
	anyNumber: "<n>", anyHex: "<hex>", anyUUID: "<uuid>", anyDate: "<date>", anyAddress: "<ip>",
	anyEmail: "<email>", anyToken: "<token>", anyLong: "<long>", anyBinary: "<bin>",
	javaHeader: "<java>", anySegment: "<*>", anyTail: "<...>",
}

func isPlaceholder(b byte) bool { return b >= anyNumber && b <= anyTail }

// kind is a set of sorts of byte. Joining the kinds of a run of bytes tells most of what
// there is to know about it, in one pass.
type kind uint16

const (
	digit kind = 1 << iota
	lowerHex
	upperHex
	lowerRest
	upperRest
	nonASCII
	control
	separator // ends a segment
	joiner    // ends a word; it ends a segment only in a name that has no separator
	atSign    // also a joiner

	lower    = lowerHex | lowerRest
	upper    = upperHex | upperRest
	hexDigit = digit | lowerHex | upperHex
	alnum    = digit | lower | upper
)

var kinds = func() (table [256]kind) {
	for b := range table {
		switch {
		case b >= 0x80:
			table[b] = nonASCII
		case b < ' ' || b == 0x7f:
			table[b] = control
		default:
			table[b] = joiner
		}
	}
	for k, members := range map[kind]string{
		digit: "0123456789", lowerHex: "abcdef", upperHex: "ABCDEF",
		lowerRest: "ghijklmnopqrstuvwxyz", upperRest: "GHIJKLMNOPQRSTUVWXYZ",
		separator: ":/|#=,;&?{}[]", joiner | atSign: "@",
	} {
		for _, b := range []byte(members) {
			table[b] = k
		}
	}
	return table
}()

// until returns the length of the text before the first byte of a stop kind, and the kinds in it.
func until(text string, stop kind) (length int, seen kind) {
	for at := range len(text) {
		k := kinds[text[at]]
		if k&stop != 0 {
			return at, seen
		}
		seen |= k
	}
	return len(text), seen
}

// span returns the length of the leading run of bytes of the given kinds.
func span(text string, of kind) int {
	length, _ := until(text, ^of)
	return length
}

// classOfWord returns the placeholder that stands for the whole word, or 0.
func classOfWord(word string, seen kind) byte {
	switch {
	// One 64-bit hex id in 2,000 has only digits, and no 64-bit number has more than 20.
	case seen == digit && len(word) != 16 && len(word) <= 20:
		return anyNumber
	case seen&^hexDigit == 0 && len(word) >= 8:
		return anyHex
	case len(word) >= 10 && seen&^alnum == 0 && seen&^lower != 0 && looksRandom(word):
		return anyToken
	}
	return 0
}

// looksRandom tells generated text from words, by scattered digits or a restless letter case.
func looksRandom(text string) bool {
	var digitRuns, uppers, lowers int
	var previous kind
	for at := range len(text) {
		k := kinds[text[at]]
		switch {
		case k == digit && previous != digit:
			digitRuns++
		case k&upper != 0:
			uppers++
		case k&lower != 0:
			lowers++
		}
		previous = k
	}
	length, rarerCase := len(text), min(uppers, lowers)
	return digitRuns >= 3 ||
		length >= 16 && digitRuns == 2 ||
		length >= 16 && digitRuns == 1 && 4*rarerCase >= length ||
		length >= 20 && 4*rarerCase >= length ||
		length >= 26 && digitRuns == 1 && rarerCase == 0 && previous != digit ||
		length >= 32 && digitRuns == 1
}

// isTerm reports whether the digits of a word belong to its meaning, and so are not an id.
func isTerm(word string) bool {
	if word[0]|0x20 == 'v' && len(word) <= 3 && span(word[1:], digit) == len(word)-1 {
		return true
	}
	var folded [len("oauth2")]byte
	if len(word) > len(folded) {
		return false
	}
	for at := range len(word) {
		folded[at] = word[at] | 0x20
	}
	switch string(folded[:len(word)]) {
	case "2fa", "auth0", "base64", "crc32", "ec2", "http2", "ipv4", "ipv6", "md5", "mp3", "mp4",
		"oauth1", "oauth2", "s3", "saml2", "sha1", "sha256", "sha512", "utf8", "web3", "x509":
		return true
	}
	return false
}
