package session

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/report"
)

// ExportKeys writes the selected keys as CSV, and returns the file's full path.
func (s *Session) ExportKeys(ctx context.Context, path string, selector *keyspace.Selector) (string, error) {
	return export(path, func(file *os.File) error {
		_, err := report.ScanCSV(ctx, file, s.keys(), keyspace.Query{DB: s.options.DB, Selector: selector})
		return err
	})
}

// ExportReport writes the post-mortem, and returns the file's full path.
func (s *Session) ExportReport(path string) (string, error) {
	now := s.Snapshot()
	incident := report.Incident{Target: s.Name(), Vitals: now.Vitals, Doctor: now.Doctor, Keys: now.Keys, Jobs: now.Jobs()}
	if dump := s.Dump(); dump != nil {
		incident.Dump = new(dump.Header())
	}
	return export(path, func(file *os.File) error { return report.SavePostMortem(file.Name(), incident) })
}

// export never replaces a file, and leaves none behind if it fails.
func export(path string, write func(*os.File) error) (string, error) {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		path = filepath.Join(home, path[1:])
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s exists already: choose another name", path)
	} else if err != nil {
		return "", err
	}
	if err := errors.Join(write(file), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return path, nil
}
