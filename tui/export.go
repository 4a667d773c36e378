package tui

import (
	"context"
	"errors"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/rdtop/rdtop/theme"
)

// export writes the marked keys if there are marks, and otherwise the report.
func (m *model) export() offer {
	if m.Keys == nil {
		return cannot("There is nothing to export yet.")
	}
	stamp := time.Now().Format("0102-150405")
	if len(m.marks) == 0 {
		return can("export", func() {
			m.askPath("Export the report", "One HTML page with the findings, the timeline, the groups and the jobs. It holds names, but no values. With marks, E exports the marked keys instead.",
				"rdtop-"+stamp+".html", func(_ context.Context, path string) (string, error) { return m.session.ExportReport(path) })
		})
	}
	return can("export marks", func() {
		selector := m.marks.selector()
		m.askPath("Export the marked keys", "A CSV file for --names-from, of "+brief(selector.String()),
			"rdtop-"+stamp+".csv", func(ctx context.Context, path string) (string, error) {
				return m.session.ExportKeys(ctx, path, selector)
			})
	})
}

func (m *model) askPath(title, intro, path string, write func(ctx context.Context, path string) (string, error)) {
	file := textEntry("File", path, "An existing file is never replaced.", func(text string) error {
		if path = text; text == "" {
			return errors.New("name the file to write")
		}
		return nil
	})
	m.push(&form{title: title, intro: theme.Plain.Of(intro), verb: "write", entries: []entry{file}, submit: func() (tea.Cmd, error) {
		chosen := path
		return await(m, title, func(ctx context.Context, _ *waiting) (string, error) { return write(ctx, chosen) },
			func(written string, _ *waiting) tea.Cmd {
				m.closeDialogs()
				m.say(theme.Join(theme.Good.Of("Wrote "), theme.Plain.Of(written)))
				return nil
			}), nil
	}})
}
