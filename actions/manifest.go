package actions

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/rdtop/rdtop/collectors/doctor"
	"github.com/rdtop/rdtop/collectors/keyspace"
)

const (
	manifestFormat = 1

	manifestFile = "job.json"
	planFile     = "plan"
	journalFile  = "journal"
	lockFile     = "lock"
)

// manifest is job.json: what a job is to do, and where. Its counts are a copy of the journal's.
type manifest struct {
	Format int `json:"format"`
	Summary
	Source      binding  `json:"source"`
	Destination *binding `json:"destination,omitempty"`
	options
	Cleans *cleaning `json:"cleans,omitempty"`
	// Fix is a remedy, and Before the settings that it changed, as they were.
	Fix    *doctor.Fix      `json:"fix,omitempty"`
	Before []doctor.Setting `json:"before,omitempty"`
}

// options say how each key is treated.
type options struct {
	Conditions keyspace.Conditions `json:"conditions,omitzero"`
	NoUndo     bool                `json:"no_undo,omitempty"`

	TTL    time.Duration `json:"ttl_ns,omitempty"`
	Spread float64       `json:"spread,omitempty"`

	Replace bool `json:"replace,omitempty"`

	// Prefix and Elsewhere are an undo's --add-prefix, and whether it has a --to.
	Prefix    keyspace.Name `json:"prefix,omitempty"`
	Elsewhere bool          `json:"elsewhere,omitempty"`
}

// inPlace reports whether an undo puts values back under their own names on their own servers.
func (o *options) inPlace() bool { return !o.Elsewhere && o.Prefix == "" }

// folder is the directory of one job, or of a plan that has not been started.
type folder string

func (f folder) path(file string) string { return filepath.Join(string(f), file) }

func (f folder) readManifest() (*manifest, error) {
	data, err := os.ReadFile(f.path(manifestFile))
	if err != nil {
		return nil, err
	}
	m := &manifest{}
	err = json.Unmarshal(data, m)
	switch {
	case m.Format > manifestFormat:
		return nil, fmt.Errorf("%s has format %d, and this rdtop reads %d: upgrade rdtop", f.path(manifestFile), m.Format, manifestFormat)
	case err != nil:
		return nil, fmt.Errorf("%s is damaged: %w", f.path(manifestFile), err)
	case m.Format < 1 || m.Planned < 0:
		return nil, fmt.Errorf("%s is not a job", f.path(manifestFile))
	}
	return m, nil
}

// writeManifest replaces job.json in one step. The caller holds the folder's lock.
func (f folder) writeManifest(m *manifest) error {
	data, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	fresh := f.path(manifestFile + ".new")
	if err := os.WriteFile(fresh, append(data, '\n'), 0o600); err != nil {
		return err
	}
	if err := syncPath(fresh); err != nil {
		return err
	}
	if err := os.Rename(fresh, f.path(manifestFile)); err != nil {
		return err
	}
	return syncPath(string(f))
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func (f folder) size() (bytes int64) {
	files, _ := os.ReadDir(string(f))
	for _, file := range files {
		if stat, err := file.Info(); err == nil {
			bytes += stat.Size()
		}
	}
	return bytes
}
