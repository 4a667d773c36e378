package tui

import (
	"math"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/theme"
)

// offer is what a key would do now, or why it would do nothing.
type offer struct {
	// hint names the key in the footer. Without one, the key is only in the help.
	hint string
	why  string
	run  func() tea.Cmd
}

func can(hint string, do func()) offer {
	return offer{hint: hint, run: func() tea.Cmd { do(); return nil }}
}

func sends(hint string, cmd tea.Cmd) offer {
	return offer{hint: hint, run: func() tea.Cmd { return cmd }}
}

func cannot(why string) offer { return offer{why: why} }

// named returns the offer with another name in the footer, or none.
func (o offer) named(hint string) offer {
	o.hint = hint
	return o
}

// binding ties keys to what they do. Dispatch, the footer and the help all read the same bindings.
type binding struct {
	// keys are spelt as Bubble Tea does. The footer shows the first.
	keys []string
	help string
	offer
}

func bind(help string, o offer, keys ...string) binding { return binding{keys, help, o} }

type section struct {
	title    string
	bindings []binding
}

// sections is every key of the screens, in the order of the footer.
func (m *model) sections() []section {
	var tabs []binding
	for i, s := range m.screens() {
		tabs = append(tabs, bind(s.title(), can("", func() { m.show(s) }), strconv.Itoa(i+1)))
	}
	return []section{
		{"Scan and job", []binding{
			bind("pause the job, or else the scan", m.pause(), "p"),
			bind("faster", m.changeRate(+1), "+", "="),
			bind("slower", m.changeRate(-1), "-"),
			bind("stop the job; it can be resumed", m.stopJob(), "x"),
			bind("resume a stopped job", m.resumeJob(), "R"),
			bind("undo a job", m.undoJob(), "U"),
		}},
		{"Select and plan", []binding{
			bind("open the row", m.screen.open(m), "enter"),
			bind("plan a fix, or kill the client", m.planFix(), "f"),
			bind("list more keys, or search them all", m.listMore(), "a"),
			bind("mark or unmark", m.toggleMark(), "space"),
			bind("start or end a range of marks", m.markRange(), "v"),
			bind("plan a delete", m.planFor(actions.Delete, "delete"), "d"),
			bind("plan a TTL", m.planFor(actions.Expire, "TTL"), "t"),
			bind("plan a move to another server", m.planFor(actions.Move, "move"), "m"),
			bind("clear the marks", m.clearMarks(), "u"),
		}},
		{"Look", []binding{
			bind("open, or the next view", m.sideways(+1), "right", "l"),
			bind("go up a level, or the previous view", m.sideways(-1), "left", "h", "backspace"),
			bind("go back, or clear the filters", m.back(), "esc"),
			bind("filter by name", m.filterByName(), "/"),
			bind("only keys without a TTL", m.filterByTTL(), "N"),
			bind("only one node of a cluster", m.filterByNode(), "n"),
			bind("next sort order", m.nextOrder(), "s"),
			bind("inspect the key, or read the row", m.inspect(), "i"),
			bind("scan again, and show what changed", m.rescan(), "r"),
			bind("copy the name or the command", m.copyText(), "c"),
			bind("export the report or the marked keys", m.export(), "E"),
		}},
		{"Move", scrolling(m.screen.focus().page, m.moveCursor)},
		{"Screens", append(tabs,
			bind("next screen", can("", func() { m.turn(+1) }), "tab"),
			bind("previous screen", can("", func() { m.turn(-1) }), "shift+tab"))},
		{"Anywhere", m.anywhere()},
	}
}

func scrolling(page int, move func(by int)) []binding {
	by := func(rows int) offer { return can("", func() { move(rows) }) }
	return []binding{
		bind("down", by(1), "down", "j"),
		bind("up", by(-1), "up", "k"),
		bind("a page down", by(page), "pgdown", "ctrl+d"),
		bind("a page up", by(-page), "pgup", "ctrl+u"),
		bind("to the top", by(-math.MaxInt32), "home", "g"),
		bind("to the end", by(math.MaxInt32), "end", "G"),
	}
}

// anywhere is the keys that also work in a dialog. Where free text is typed, letters are text.
func (m *model) anywhere() []binding {
	always := []binding{
		bind("redraw", sends("", tea.ClearScreen), "ctrl+l"),
		bind("suspend", sends("", tea.Suspend), "ctrl+z"),
	}
	switch m.dialog().(type) {
	case nil:
		always = append(always, bind("this help", can("help", m.showHelp), "?"))
	case *form, *filterPrompt:
		return append(always, bind("quit", m.quit(), "ctrl+c"))
	}
	return append(always, bind("quit, asking first if a job runs", m.quit(), "q", "ctrl+c"))
}

// active returns the bindings in force.
func (m *model) active() (all []binding) {
	if d := m.dialog(); d != nil {
		return append(d.bindings(m), m.anywhere()...)
	}
	for _, s := range m.sections() {
		all = append(all, s.bindings...)
	}
	return all
}

func (m *model) press(key tea.KeyPressMsg) tea.Cmd {
	for _, b := range m.active() {
		switch {
		case !slices.Contains(b.keys, key.String()):
		case b.why != "":
			m.say(theme.Warning.Of(b.why))
			return nil
		default:
			return b.run()
		}
	}
	if typing, ok := m.dialog().(typist); ok {
		return typing.input(m, key)
	}
	return nil
}

// footer names the keys that matter now. The last two stay however narrow it gets.
func (m *model) footer(width int) theme.Line {
	var hints []theme.Line
	for _, b := range m.active() {
		if b.hint != "" && b.why == "" {
			hints = append(hints, theme.Join(theme.Heading.Of(strings.Replace(b.keys[0], "right", "←→", 1)), theme.Plain.Of(" "+b.hint)))
		}
	}
	for {
		line := theme.Separate(theme.Gap(2), hints...)
		if line.Width() <= width || len(hints) <= 2 {
			return line
		}
		hints = slices.Delete(hints, len(hints)-3, len(hints)-2)
	}
}
