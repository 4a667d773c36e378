package tui

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
	"github.com/rdtop/rdtop/theme"
	"github.com/rdtop/rdtop/tui/session"
)

// whyNoJob says why no job can be planned now, if none can.
func (m *model) whyNoJob() string {
	switch {
	case !m.session.Live():
		return "A dump cannot be changed. E exports marks; --live TARGET applies them."
	case m.session.ReadOnly():
		return "This target is read-only."
	case m.Vitals == nil:
		return "There is no connection yet."
	case m.jobRuns():
		return "A job is running. Wait for it, or stop it with x."
	}
	return ""
}

func (m *model) planFor(action actions.Action, hint string) offer {
	if why := m.whyNoJob(); why != "" {
		return cannot(why)
	}
	if _, listsKeys := m.screen.(keyScreen); !listsKeys {
		return cannot("Plans for keys are made in 1 Overview, 2 Keys or 3 Biggest.")
	}
	if why := m.whyUnmarkable(); why != "" && len(m.marks) == 0 {
		return cannot(why)
	}
	if len(m.marks) > 0 && action == actions.Delete {
		hint += " marked"
	}
	return offer{hint: hint, run: func() tea.Cmd {
		d := newDraft(m, action, m.chosen().selector())
		if action == actions.Delete {
			return d.plan(m)
		}
		m.push(d.form)
		return nil
	}}
}

// draft is a request in the making: the marked keys, and the form that completes and narrows it.
type draft struct {
	request     actions.Request
	selector    keyspace.Selector
	destination string
	keepUndo    bool
	form        *form
	warnings    []string
}

func newDraft(m *model, action actions.Action, marked *keyspace.Selector) *draft {
	d := &draft{request: actions.Request{Action: action, Rate: actions.DefaultRate}, selector: *marked, keepUndo: true, warnings: append(m.unseenMarks(), m.besideThePoint()...)}
	d.form = &form{title: "Narrow the delete", intro: theme.Plain.Of(brief(marked.String())), verb: "plan", submit: func() (tea.Cmd, error) {
		if err := d.complete().Check(); err != nil {
			return nil, err
		}
		return d.plan(m), nil
	}}
	switch action {
	case actions.Expire:
		d.form.title, d.form.entries = "Set a TTL", d.ttlEntries()
	case actions.Move:
		d.form.title, d.form.entries = "Move to another server", d.moveEntries()
	}
	d.form.entries = append(d.form.entries, d.conditionEntries()...)
	return d
}

func (d *draft) ttlEntries() []entry {
	return []entry{
		parsedEntry("TTL", "", "Such as 24h or 7d; a bare number is seconds. No TTL is made longer.", &d.request.TTL, units.ParseDuration),
		parsedEntry("Spread", units.Percent(actions.DefaultSpread), "TTLs are spread upward by this much, so that they do not all end at once.", &d.request.Spread, units.ParsePercent),
	}
}

func (d *draft) moveEntries() []entry {
	to := destinationEntry("", func(text string) error {
		if d.destination = text; text == "" {
			return errors.New("name the server to move the keys to")
		}
		return nil
	})
	return []entry{
		to,
		{label: "Only copy", hint: "Leave the keys on this server too.", ticked: &d.request.Copy},
		{label: "Replace", hint: "Overwrite keys of the same name there. Otherwise they are skipped.", ticked: &d.request.Replace},
	}
}

func destinationEntry(hint string, apply func(string) error) entry {
	to := textEntry("To", "", "host:port, a redis:// URL or a named target. A password goes in the URL. "+hint, apply)
	to.field.conceal = concealPassword
	return to
}

func rateEntry(rate *int) entry {
	return textEntry("Keys a second", strconv.Itoa(*rate), "0 lifts the cap. The job still waits when the server slows.", func(text string) error {
		parsed, err := strconv.ParseUint(strings.ReplaceAll(text, ",", ""), 10, 31)
		if err != nil {
			return fmt.Errorf("%q is not a whole number", text)
		}
		*rate = int(parsed)
		return nil
	})
}

func (d *draft) conditionEntries() []entry {
	s := &d.selector
	return []entry{
		{label: "Only without TTL", hint: "Leave the keys that will expire by themselves.", ticked: &s.NoTTL},
		parsedEntry("Idle for", "", "Only keys that were not used for this long, such as 7d.", &s.Idle, units.AboveZero(units.ParseDuration)),
		parsedEntry("Size at least", "", "Only keys of this size or more, such as 1mb.", &s.MinSize, units.AboveZero(units.ParseSize)),
		parsedEntry("Type", "", "string, list, set, zset, hash or stream.", &s.Type, keyspace.ParseType),
		parsedEntry("Except prefixes", "", `Leave names that start with any of these. Put spaces between them; \x20 is a space.`, &s.Except, func(text string) ([]keyspace.Name, error) {
			return mapped(strings.Fields(text), keyspace.ParseName), nil
		}),
		rateEntry(&d.request.Rate),
		{label: "Save for undo", hint: "Write each value to disk first. Without it, the job cannot be undone.", ticked: &d.keepUndo},
	}
}

// complete returns a copy of the request, which later edits do not reach.
func (d *draft) complete() *actions.Request {
	request := d.request
	request.Selector, request.NoUndo = new(d.selector), !d.keepUndo
	return &request
}

func (d *draft) plan(m *model) tea.Cmd {
	request, destination := *d.complete(), d.destination
	return m.propose(string(request.Action), backdrop{form: d.form, hint: "narrow, rate, undo", warnings: d.warnings, usesMarks: true}, func(ctx context.Context, w *waiting) (*session.Proposal, error) {
		return m.session.Plan(ctx, request, destination, w.watch("Listing the keys"))
	})
}
