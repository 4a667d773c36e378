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
		o := newOrder(m, action, m.chosen().selector())
		if action == actions.Delete {
			return o.plan(m)
		}
		m.push(o.form)
		return nil
	}}
}

// order is a request in the making: the marked keys, and the form that completes and narrows it.
type order struct {
	request     actions.Request
	selector    keyspace.Selector
	destination string
	keepUndo    bool
	form        *form
	warnings    []string
}

func newOrder(m *model, action actions.Action, marked *keyspace.Selector) *order {
	o := &order{request: actions.Request{Action: action, Rate: actions.DefaultRate}, selector: *marked, keepUndo: true, warnings: append(m.unseenMarks(), m.besideThePoint()...)}
	o.form = &form{title: "Narrow the delete", intro: theme.Plain.Of(brief(marked.String())), verb: "plan", submit: func() (tea.Cmd, error) {
		if err := o.complete().Check(); err != nil {
			return nil, err
		}
		return o.plan(m), nil
	}}
	switch action {
	case actions.Expire:
		o.form.title, o.form.entries = "Set a TTL", o.ttlEntries()
	case actions.Move:
		o.form.title, o.form.entries = "Move to another server", o.moveEntries()
	}
	o.form.entries = append(o.form.entries, o.conditionEntries()...)
	return o
}

func (o *order) ttlEntries() []entry {
	return []entry{
		parsedEntry("TTL", "", "Such as 24h or 7d; a bare number is seconds. No TTL is made longer.", &o.request.TTL, units.ParseDuration),
		parsedEntry("Spread", units.Percent(actions.DefaultSpread), "TTLs are spread upward by this much, so that they do not all end at once.", &o.request.Spread, units.ParsePercent),
	}
}

func (o *order) moveEntries() []entry {
	to := destinationEntry("", func(text string) error {
		if o.destination = text; text == "" {
			return errors.New("name the server to move the keys to")
		}
		return nil
	})
	return []entry{
		to,
		{label: "Only copy", hint: "Leave the keys on this server too.", ticked: &o.request.Copy},
		{label: "Replace", hint: "Overwrite keys of the same name there. Otherwise they are skipped.", ticked: &o.request.Replace},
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

func (o *order) conditionEntries() []entry {
	s := &o.selector
	return []entry{
		{label: "Only without TTL", hint: "Leave the keys that will expire by themselves.", ticked: &s.NoTTL},
		parsedEntry("Idle for", "", "Only keys that were not used for this long, such as 7d.", &s.Idle, units.AboveZero(units.ParseDuration)),
		parsedEntry("Size at least", "", "Only keys of this size or more, such as 1mb.", &s.MinSize, units.AboveZero(units.ParseSize)),
		parsedEntry("Type", "", "string, list, set, zset, hash or stream.", &s.Type, keyspace.ParseType),
		parsedEntry("Except prefixes", "", `Leave names that start with any of these. Put spaces between them; \x20 is a space.`, &s.Except, func(text string) ([]keyspace.Name, error) {
			return mapped(strings.Fields(text), keyspace.ParseName), nil
		}),
		rateEntry(&o.request.Rate),
		{label: "Save for undo", hint: "Write each value to disk first. Without it, the job cannot be undone.", ticked: &o.keepUndo},
	}
}

// complete returns a copy of the request, which later edits do not reach.
func (o *order) complete() *actions.Request {
	request := o.request
	request.Selector, request.NoUndo = new(o.selector), !o.keepUndo
	return &request
}

func (o *order) plan(m *model) tea.Cmd {
	request, destination := *o.complete(), o.destination
	return m.propose(string(request.Action), backdrop{form: o.form, hint: "narrow, rate, undo", warnings: o.warnings, usesMarks: true}, func(ctx context.Context, w *waiting) (*session.Proposal, error) {
		return m.session.Plan(ctx, request, destination, w.watch("Listing the keys"))
	})
}
