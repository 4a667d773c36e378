package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/units"
)

// dump is the data set as a file.
type dump struct{ path, writer string }

// savedDump writes the dump when it is first needed.
func (r *rig) savedDump() (_ *dump, err error) {
	if r.dump != nil {
		return r.dump, nil
	}
	s := r.server
	if r.settings.dumpServer != "" {
		if s, err = r.startLoaded(r.settings.dumpServer, r.data.commands); err != nil {
			return nil, err
		}
		defer s.Close()
	}
	saved := &dump{filepath.Join(r.dir, "dump.rdb"), productOf(server.ParseInfo(s.Client.Info(r.ctx).Val()))}
	if err := cmp.Or(s.Client.Save(r.ctx).Err(), os.Rename(filepath.Join(s.Dir, "dump.rdb"), saved.path)); err != nil {
		return nil, err
	}
	r.dump = saved
	return saved, nil
}

func (r *rig) readDump() error {
	saved, err := r.savedDump()
	if err != nil {
		return err
	}
	path := saved.path
	file, err := os.Stat(path)
	if err != nil {
		return err
	}
	library, err := r.tools.build(r.ctx, "github.com/hdt3213/rdb")
	if err != nil {
		return err
	}
	ours := r.fullScan("scan of a dump by "+saved.writer, path)
	bigkey := &contender{name: "rdb -c bigkey", args: []string{library, "-c", "bigkey", "-n", "5", path}}
	bigkey.check = func(result outcome) error {
		// It exits with 0 whatever happens.
		if text := result.text(); strings.HasPrefix(text, "error") || strings.Count(text, "\n") <= 5 {
			return fmt.Errorf("it listed no keys: %.200q", text)
		}
		return nil
	}
	if trial, err := r.runOnce(bigkey); err != nil && strings.Contains(trial.text(), "cannot parse version") {
		bigkey.absent = "cannot read this format; see -dump-server"
	}
	program, err := checkerFor(cmp.Or(r.settings.dumpServer, r.binary))
	checker := &contender{name: "redis-check-rdb", args: []string{program, path}, check: adds(`(\d+) keys read`, r.data.keys)}
	if err != nil {
		checker.absent = "not installed beside the server"
	}
	if err := r.race(ours, bigkey, checker); err != nil {
		return err
	}
	r.out.add(faster(ours, bigkey, 5), faster(ours, checker, 1.5),
		row{name: "dump: read at", ours: units.Bytes(int64(float64(file.Size())/ours.wall.Seconds())) + "/s", against: "its size: " + units.Bytes(file.Size())})
	return r.timeEach(r.csvScan("scan --csv of the dump", path), r.rdtop("diff of two dumps", differsBy(0), "diff", "--json", path, path))
}
