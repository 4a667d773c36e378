package keyspace

import "strings"

// classOfCompound recognises a value made of several words at the start of the text, and
// returns its placeholder and length. The first word has the given length and kinds.
func classOfCompound(text string, first int, seen kind) (class byte, length int) {
	switch {
	case first == 8 && isUUID(text):
		return anyUUID, 36
	case first == 4 && seen == digit && isDate(text):
		return anyDate, 10
	case first <= 3 && seen == digit:
		if length := ipv4Length(text); length > 0 {
			return anyAddress, length
		}
	}
	// A plain word in front is a prefix, and not part of the token.
	if first < 3 || seen&^lower != 0 && seen&^upper != 0 && span(text[1:], lower) != first-1 {
		if length := urlTokenLength(text); length > first {
			return anyToken, length
		}
	}
	return 0, 0
}

func endsWord(text string, at int) bool { return at == len(text) || kinds[text[at]]&joiner != 0 }

func isUUID(text string) bool {
	if len(text) < 36 || !endsWord(text, 36) || text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-' {
		return false
	}
	return span(text, hexDigit) == 8 && span(text[9:], hexDigit) == 4 && span(text[14:], hexDigit) == 4 &&
		span(text[19:], hexDigit) == 4 && span(text[24:], hexDigit) == 12
}

// isDate accepts 2024-03-09 with any one joiner, also where a time follows it after a T.
func isDate(text string) bool {
	return len(text) >= 10 && text[4] == text[7] && (endsWord(text, 10) || text[10] == 'T') &&
		span(text[5:], digit) == 2 && span(text[8:], digit) == 2 &&
		(text[:2] == "19" || text[:2] == "20") && text[5:7] <= "12" && text[8:10] <= "31"
}

func ipv4Length(text string) int {
	at := 0
	for octet := range 4 {
		if octet > 0 {
			if at == len(text) || text[at] != '.' {
				return 0
			}
			at++
		}
		digits := span(text[at:], digit)
		if digits == 0 || digits > 3 || digits == 3 && text[at:at+3] > "255" {
			return 0
		}
		at += digits
	}
	if !endsWord(text, at) {
		return 0
	}
	return at
}

// ipv6Length measures a global or local IPv6 address at the start of the text. It asks for
// eight fields or a "::", so that a row of ordinary numbers is not taken for one.
func ipv6Length(text string) int {
	if text[0] != '2' && text[0] != 'f' {
		return 0
	}
	end, fields, shortened := 0, 0, false
	for at := 0; fields < 8; at++ {
		width := span(text[at:], hexDigit)
		if width > 4 || at+width < len(text) && kinds[text[at+width]] != separator {
			break
		}
		if width == 0 && (shortened || at == len(text) || text[at] != ':') {
			break
		}
		at += width
		end, fields, shortened = at, fields+1, shortened || width == 0
		if at == len(text) || text[at] != ':' {
			break
		}
	}
	switch {
	case fields < 8 && !shortened:
		return 0
	case text[end-1] == ':' && (end+1 == len(text) || kinds[text[end+1]] == separator):
		return end + 1
	}
	return end
}

// urlTokenLength measures a token in the URL-safe base64 alphabet, whose - and _ are not joiners.
func urlTokenLength(text string) int {
	const shortest = 20
	if len(text) < shortest {
		return 0
	}
	var length, uppers, lowers, joiners int
scan:
	for ; length < len(text); length++ {
		switch b := text[length]; {
		case kinds[b]&upper != 0:
			uppers++
		case kinds[b]&lower != 0:
			lowers++
		case b == '-' || b == '_' || b == '+':
			joiners++
		case kinds[b] != digit:
			break scan
		}
	}
	if length < shortest || !endsWord(text, length) || 6*min(uppers, lowers) < length || 5*joiners > length {
		return 0
	}
	return length
}

// emailLength measures an e-mail address at the start of the text.
func emailLength(text string) int {
	const domainBytes = ".-0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	local, rest, found := strings.Cut(text, "@")
	length := len(text) - len(strings.TrimLeft(rest, domainBytes))
	if !found || local == "" || !endsWord(text, length) || !strings.Contains(text[len(local):length], ".") {
		return 0
	}
	return length
}
