package theme

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// plainGlyphs stand in for the drawing characters in a locale that is not UTF-8.
var plainGlyphs = map[rune]byte{
	'─': '-', '│': '|', '╭': '+', '╮': '+', '╰': '+', '╯': '+',
	'■': '#', '·': '.', '…': '>', '›': '>', '↑': '^', '↓': 'v', '←': '<', '→': '>',
	'▁': '_', '▂': '.', '▃': '-', '▄': '-', '▅': '=', '▆': '=', '▇': '#',
	'⣀': '_', '⣤': '.', '⣶': ':', '⣿': '|',
}

var asciiOnly bool

// UseLocale limits all drawing to ASCII if the environment names a locale that is not UTF-8.
// With no locale at all, as in most containers, UTF-8 is assumed. Call it before drawing.
func UseLocale(getenv func(string) string) {
	locale := strings.ToLower(cmp.Or(getenv("LC_ALL"), getenv("LC_CTYPE"), getenv("LANG"), "utf8"))
	asciiOnly = !strings.Contains(strings.ReplaceAll(locale, "-", ""), "utf8")
}

func drawable(r rune) bool {
	if r < utf8.RuneSelf || asciiOnly {
		return ' ' <= r && r <= '~'
	}
	return r != utf8.RuneError && unicode.IsPrint(r)
}

// Verbatim writes what the terminal cannot show as \xNN, the way key names are spelt. It is for
// names, in which a drawing character must not turn into its stand-in.
func Verbatim(text string) string { return spell(text, nil) }

func harmless(text string) string { return spell(text, plainGlyphs) }

func spell(text string, standIns map[rune]byte) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return !drawable(r) }) {
		return text
	}
	var out []byte
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case drawable(r):
			out = append(out, text[:size]...)
		case standIns[r] != 0:
			out = append(out, standIns[r])
		default:
			for _, b := range []byte(text[:size]) {
				out = fmt.Appendf(out, `\x%02x`, b)
			}
		}
		text = text[size:]
	}
	return string(out)
}
