package main

import "errors"

// memory runs the commands whose memory could grow with the keyspace.
func (r *rig) memory() error {
	dump, err := r.savedDump()
	if err != nil {
		return err
	}
	scan := r.fullScan("memory: scan", r.server.Addr)
	if err := r.race(scan); err != nil {
		return err
	}
	r.out.add(againstTheServer(scan))
	if err := r.timeEach(r.fullScan("memory: scan of a dump", dump.path)); err != nil {
		return err
	}
	r.runs = 1
	everything := r.rdtop("memory: delete of all of db 0", func(result outcome) error {
		job, err := decode[jobResult](result)
		return errors.Join(err, expect("keys done", job.Done, r.data.firstKeys), expect("keys left", r.held(), 0))
	}, "delete", r.server.Addr, "--pattern", "*", "--rate", "0", "--yes", "--json")
	return r.timeEach(everything)
}
