package tui

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
	"github.com/rdtop/rdtop/tui/session"
)

// stalePlan is the age from which a plan says how old it is.
const stalePlan = time.Minute

// backdrop is what the screens know of a plan, beyond the plan itself.
type backdrop struct {
	// form, if set, makes the plan again with other choices, which hint names.
	form     *form
	hint     string
	warnings []string
	// usesMarks is set if starting the job uses up the marks.
	usesMarks bool
}

// confirmation shows a plan, and starts it once the user has typed what it asks for.
type confirmation struct {
	plan *session.Proposal
	// What is shown is copied, since a job that has started changes its plan.
	headline, wanted string
	facts            []actions.Line

	discard context.CancelFunc
	backdrop
	made   time.Time
	answer *field
	latch
	scroll
	starting bool
	failure  error
}

// propose makes a plan in the background, and then asks for its confirmation.
func (m *model) propose(what string, behind backdrop, plan func(context.Context, *waiting) (*session.Proposal, error)) tea.Cmd {
	return await(m, "Planning the "+what, plan, func(p *session.Proposal, w *waiting) tea.Cmd {
		c := &confirmation{plan: p, headline: p.Headline(), wanted: p.Confirmation(), facts: p.Lines(), discard: w.cancel, backdrop: behind, made: time.Now(), answer: newField("")}
		m.dialogs[len(m.dialogs)-1] = c
		return c.shut()
	})
}

func (c *confirmation) release() { c.discard() }

// startable allows an undo of no keys, which still closes its job.
func (c *confirmation) startable() bool {
	return c.failure == nil && !c.starting && (c.plan.Keys > 0 || c.plan.Action() == actions.Undo)
}

func (c *confirmation) bindings(m *model) (all []binding) {
	if c.starting {
		return nil
	}
	if len(c.plan.Examples) > 0 && c.failure == nil && c.plan.Action() != actions.Remedy {
		all = append(all, bind("", offer{hint: "list the keys", run: func() tea.Cmd { return c.listKeys(m) }}, "tab"))
	}
	if c.form != nil {
		all = append(all, bind("", can(c.hint, func() {
			if m.pop(); m.dialog() != c.form {
				m.push(c.form)
			}
		}), "/"))
	}
	return append(all,
		bind("", can("", func() { c.move(1) }), "down", "pgdown"),
		bind("", can("", func() { c.move(-1) }), "up", "pgup"),
		bind("", can("cancel", m.pop), "esc"))
}

func (c *confirmation) input(m *model, msg tea.Msg) tea.Cmd {
	key, pressed := msg.(tea.KeyPressMsg)
	_, pasted := msg.(tea.PasteMsg)
	switch {
	case !c.startable():
	case pasted:
		m.say(theme.Warning.Of("A paste confirms nothing: type it."))
	case !c.open || c.wanted == "y" && key.String() != "y":
		return c.shut()
	case c.wanted == "y" || key.String() == "enter" && c.plan.Confirms(c.answer.text()):
		return c.start(m)
	case key.String() == "enter":
		m.say(theme.Warning.Sprintf("Nothing was changed. Type %q, then enter.", c.wanted))
	case pressed:
		c.answer.edit(key)
	}
	return nil
}

func (c *confirmation) start(m *model) tea.Cmd {
	c.starting = true
	return func() tea.Msg {
		err := c.plan.Confirm()
		snapshot := m.session.Snapshot()
		return step(func() tea.Cmd {
			if c.starting, c.failure = false, err; err != nil {
				return nil
			}
			m.closeDialogs()
			m.tree.closeListing()
			if c.usesMarks {
				m.marks = nil
			}
			m.overview.groups.rewind()
			m.history.rewind()
			if m.screen != &m.history {
				m.show(&m.overview)
			}
			return m.take(snapshot)
		})
	}
}

func (c *confirmation) listKeys(m *model) tea.Cmd {
	return await(m, c.headline, func(ctx context.Context, _ *waiting) ([]journal.Entry, error) {
		return session.First(ctx, c.plan.Entries(), longestListing)
	}, func(entries []journal.Entry, _ *waiting) tea.Cmd {
		lines := mapped(entries, func(e journal.Entry) theme.Line {
			return theme.Join(theme.Plain.Of(units.Bytes(e.Bytes)).Right(8), theme.Dim.Sprintf("  db%d  ", e.DB), theme.Plain.Of(keyName(e.Name)))
		})
		if len(lines) == longestListing {
			lines = append(lines, theme.Dim.Of("Only the first are listed. E on the marks exports them all."))
		}
		m.replace(&pager{title: theme.Heading.Of(c.headline), content: func(int) []theme.Line { return lines }})
		return nil
	})
}

func (c *confirmation) draw(m *model, width, height int) []theme.Line {
	width = min(width, dialogWidth)
	inner := width - theme.BoxMargin
	prompt := append([]theme.Line{nil}, c.prompt(m.holdUp(), inner)...)
	if height < 8 {
		prompt = prompt[1:]
	}
	room := max(0, height-2-len(prompt))
	shown, note := c.show(c.lines(m.holdUp(), inner, room), room)
	shown = shown[:min(len(shown), room)]
	return boxed(theme.CriticalBadge.Of(" "+c.headline+" "), note, slices.Concat(shown, prompt), width, height)
}

// lines leaves out examples before it lets them push a warning out of view.
func (c *confirmation) lines(holdUp string, width, height int) (lines []theme.Line) {
	examplesAt := 0
	for _, line := range slices.Concat(c.facts, c.cautions(holdUp)) {
		label, text := theme.Dim.Of(line.Label), theme.Plain.Of(line.Text)
		if line.Warning {
			// The label makes it stand out without colour too.
			label, text = label.As(theme.WarningBadge), text.As(theme.Warning)
		}
		if lines = append(lines, theme.Hang(label.Fit(labelWidth), text, width)...); line.Label == actions.KeysLabel {
			examplesAt = len(lines)
		}
	}
	examples := c.plan.Examples[:max(0, min(len(c.plan.Examples), height-len(lines)))]
	if examplesAt == 0 {
		return lines
	}
	return slices.Insert(lines, examplesAt, mapped(examples, func(r keyspace.Record) theme.Line { return example(&r, width) })...)
}

func (c *confirmation) cautions(holdUp string) []actions.Line {
	texts := slices.Clip(c.warnings)
	if holdUp != "" && c.startable() {
		texts = append(texts, holdUp)
	}
	if age := time.Since(c.made); age >= stalePlan {
		texts = append(texts, "this plan is "+units.Duration(age.Truncate(time.Minute))+" old, and its keys may have changed; esc, then plan again")
	}
	return mapped(texts, func(text string) actions.Line { return actions.Line{Label: "Warning", Text: text, Warning: true} })
}

func example(r *keyspace.Record, width int) theme.Line {
	about := theme.Join(theme.Dim.Of(string(r.Type)), theme.Dim.Of(units.Bytes(r.Bytes)).Right(9))
	if r.Idle.Known && width > 60 {
		about = append(about, theme.Dim.Of("  idle "+units.Duration(r.Idle.Value)).Fit(15)...)
	}
	return theme.Spread(theme.Join(theme.Gap(labelWidth), theme.Accent.Of(keyName(r.Name))), about, width)
}

func (c *confirmation) prompt(holdUp string, width int) []theme.Line {
	switch {
	case c.failure != nil:
		return theme.Critical.Of("Not started: " + errorText(c.failure)).Wrap(width)
	case c.starting:
		return theme.Dotted(theme.Dim.Of("Starting"), theme.Warning.Of(holdUp)).Wrap(width)
	case !c.startable():
		return []theme.Line{theme.Strong.Of("There is nothing to do.")}
	case !c.open:
		return []theme.Line{nil}
	case c.wanted == "y":
		return []theme.Line{theme.Join(theme.Plain.Of("Press  "), theme.Heading.Of("y"), theme.Plain.Of("  to start."))}
	}
	ask := theme.Join(theme.Plain.Of("Type  "), theme.Heading.Of(c.wanted), theme.Plain.Of("  to start:  "))
	line := theme.Join(ask, c.answer.draw(max(len(c.wanted)+2, width-ask.Width())))
	if c.plan.Confirms(c.answer.text()) {
		line = theme.Join(line, theme.Good.Of("  then enter"))
	}
	return line.Wrap(width)
}
