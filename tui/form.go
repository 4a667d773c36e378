package tui

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/theme"
)

const formLabelWidth = 20

// entry is one question of a form: a line of text, or a box to tick.
type entry struct {
	label, hint string
	field       *field
	// apply takes the text when the form is submitted.
	apply  func(text string) error
	ticked *bool
}

func textEntry(label, text, hint string, apply func(string) error) entry {
	return entry{label: label, hint: hint, field: newField(text), apply: apply}
}

// parsedEntry is text that is parsed into a value. Left empty, the value is zero.
func parsedEntry[T any](label, text, hint string, into *T, parse func(string) (T, error)) entry {
	return textEntry(label, text, hint, func(text string) (err error) {
		if *into = *new(T); text != "" {
			*into, err = parse(text)
		}
		return err
	})
}

// form is a window of questions. It stays open behind whatever submitting it opens.
type form struct {
	title   string
	intro   theme.Line
	entries []entry
	// verb names what enter does.
	verb   string
	submit func() (tea.Cmd, error)

	at      int
	problem error
}

func (f *form) bindings(m *model) []binding {
	move := func(hint string, by int) offer { return can(hint, func() { f.at = around(f.at+by, len(f.entries)) }) }
	all := []binding{
		bind("", offer{hint: f.verb, run: f.send}, "enter"),
		bind("", move("next", +1), "tab", "down"),
		bind("", move("", -1), "shift+tab", "up"),
	}
	if ticked := f.entries[f.at].ticked; ticked != nil {
		all = append(all, bind("", can("tick", func() { *ticked = !*ticked }), "space"))
	}
	return append(all, bind("", can("cancel", m.pop), "esc"))
}

func (f *form) input(_ *model, msg tea.Msg) tea.Cmd {
	if field := f.entries[f.at].field; field != nil {
		return field.edit(msg)
	}
	return nil
}

func (f *form) send() (cmd tea.Cmd) {
	for i, e := range f.entries {
		if e.field == nil {
			continue
		}
		if err := e.apply(e.field.text()); err != nil {
			f.at, f.problem = i, fmt.Errorf("%s: %w", e.label, err)
			return nil
		}
	}
	cmd, f.problem = f.submit()
	return cmd
}

func (f *form) draw(_ *model, width, height int) []theme.Line {
	width = min(width, dialogWidth)
	inner := width - theme.BoxMargin
	var rows []theme.Line
	for i, e := range f.entries {
		rows = append(rows, e.draw(i == f.at, inner))
	}
	intro, foot := f.intro.Wrap(inner), theme.Dim.Of(f.entries[f.at].hint).Wrap(inner)
	if f.problem != nil {
		foot = theme.Critical.Of(errorText(f.problem)).Wrap(inner)
	}
	for len(foot) < 2 {
		foot = append(foot, nil)
	}
	lines := slices.Concat(intro[:min(3, len(intro))], []theme.Line{nil}, rows, []theme.Line{nil}, foot)
	if len(lines) > height-2 {
		lines = slices.Concat(rows[f.at:f.at+1], foot)
	}
	return boxed(theme.Heading.Of(f.title), nil, lines, width, height)
}

func (e entry) draw(current bool, width int) theme.Line {
	label := theme.Plain.Of("  " + e.label)
	if current {
		label = theme.Heading.Of("> " + e.label)
	}
	var answer theme.Line
	switch {
	case e.ticked != nil && *e.ticked:
		answer = theme.Strong.Of("[x]")
	case e.ticked != nil:
		answer = theme.Plain.Of("[ ]")
	case current:
		answer = e.field.draw(width - formLabelWidth)
	case e.field.text() == "":
		answer = theme.Dim.Of("-")
	default:
		answer = theme.Strong.Of(e.field.shown())
	}
	return theme.Join(label.Fit(formLabelWidth), answer)
}
