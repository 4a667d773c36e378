package tui

import (
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/theme"
)

const longestInput = 1024

// field is one line of text that the user edits.
type field struct {
	input textinput.Model
	// conceal, if set, returns the text with what must not be seen replaced, rune for rune.
	conceal func(string) string
}

func newField(text string) *field {
	input := textinput.New()
	input.CharLimit = longestInput
	input.SetVirtualCursor(false)
	input.SetValue(text)
	input.Focus()
	return &field{input: input}
}

func (f *field) text() string { return strings.TrimSpace(f.input.Value()) }

// edit applies a key press or a paste.
func (f *field) edit(msg tea.Msg) (cmd tea.Cmd) {
	f.input, cmd = f.input.Update(msg)
	return cmd
}

func (f *field) shown() string {
	if f.conceal != nil {
		return f.conceal(f.input.Value())
	}
	return f.input.Value()
}

// draw shows the text with its caret, which it keeps within the width.
func (f *field) draw(width int) theme.Line {
	runes, at := []rune(f.shown()+" "), f.input.Position()
	before := theme.Strong.Of(string(runes[:at]))
	_, before = before.Cut(before.Width() - width + 2)
	return theme.Join(before, theme.Cursor.Of(string(runes[at])), theme.Strong.Of(string(runes[at+1:]))).Clip(width)
}

// concealPassword hides the password of a URL. Until an @ is typed, a password cannot be told
// from a port, so only digits that could be one are shown.
func concealPassword(text string) string {
	start := 0
	if scheme := strings.Index(text, "://"); scheme >= 0 {
		start = scheme + len("://")
	}
	colon := strings.IndexByte(text[start:], ':')
	if colon < 0 {
		return text
	}
	from, to := start+colon+1, strings.LastIndexByte(text, '@')
	if to < from {
		rest := text[from:]
		if text[start] == '[' || start == 0 && strings.Trim(rest, "/") == "" || colon > 0 && len(rest) <= len("65535/15") && strings.Trim(rest, "0123456789/") == "" {
			return text
		}
		to = len(text)
	}
	return text[:from] + strings.Repeat("*", utf8.RuneCountInString(text[from:to])) + text[to:]
}
