// Package report writes results as text, JSON, CSV and HTML.
package report

import (
	"encoding/json"
	"io"
)

// JSON writes a result as indented JSON.
func JSON[T any](w io.Writer, result T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}
