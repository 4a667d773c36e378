package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/rdtop/rdtop/collectors/doctor"
)

const diagnosisFormat = 1

// Diagnosis is the result of the doctor as JSON has it.
type Diagnosis struct {
	Format   int              `json:"format"`
	Findings []doctor.Finding `json:"findings"`
	// Passed holds the findings that came and went within the window.
	Passed    []doctor.Finding   `json:"passed"`
	Unchecked []doctor.Unchecked `json:"unchecked"`
	Basis     []string           `json:"basis"`
}

// NewDiagnosis returns the snapshot's findings. An empty list is [] in JSON, and never null.
func NewDiagnosis(s *doctor.Snapshot) Diagnosis {
	return Diagnosis{
		Format: diagnosisFormat, Findings: append([]doctor.Finding{}, s.Findings...), Passed: append([]doctor.Finding{}, s.History...),
		Unchecked: append([]doctor.Unchecked{}, s.Unchecked...), Basis: append([]string{}, s.Basis...),
	}
}

// WriteText writes each finding with its evidence and remedy, and then what was left open.
func (d Diagnosis) WriteText(w io.Writer) error {
	var sections []string
	if len(d.Findings) == 0 {
		sections = append(sections, "No findings.\n")
	}
	for _, f := range d.Findings {
		sections = append(sections, findingText(f, strings.ToUpper(f.Severity.String())))
	}
	for _, f := range d.Passed {
		sections = append(sections, findingText(f, "PASSED at "+f.LastSeen.Format(time.TimeOnly)))
	}
	var basis strings.Builder
	for _, line := range d.Basis {
		basis.WriteString(line + "\n")
	}
	return writeSections(w, append(sections, uncheckedText(d.Unchecked), basis.String())...)
}

func findingText(f doctor.Finding, label string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s  %s", label, f.Rule)
	if f.Node != "" {
		text.WriteString(" on " + f.Node)
	}
	fmt.Fprintf(&text, "\n  %s\n", f.Summary)
	for _, line := range f.Evidence {
		fmt.Fprintf(&text, "  - %s\n", line)
	}
	fmt.Fprintf(&text, "  Remedy: %s\n", f.Remedy)
	for _, command := range f.Commands {
		fmt.Fprintf(&text, "    %s\n", command)
	}
	return text.String()
}

// uncheckedText names together the rules that were left open for the same reason.
func uncheckedText(open []doctor.Unchecked) string {
	if len(open) == 0 {
		return ""
	}
	var reasons []string
	rules := map[string][]string{}
	for _, u := range open {
		if !slices.Contains(reasons, u.Why) {
			reasons = append(reasons, u.Why)
		}
		rules[u.Why] = append(rules[u.Why], string(u.Rule))
	}
	var text strings.Builder
	text.WriteString("Unchecked\n")
	for _, why := range reasons {
		fmt.Fprintf(&text, "  %s: %s\n", strings.Join(rules[why], ", "), why)
	}
	return text.String()
}
