package actions

import "cmp"

// crew runs waves side by side, and reports the first that fails.
type crew struct {
	running int
	ended   chan error
}

func (c *crew) start(wave func() error) {
	c.running++
	go func() { c.ended <- wave() }()
}

// makeRoom waits until fewer than width waves run.
func (c *crew) makeRoom(width int) error {
	for c.running >= width || len(c.ended) > 0 {
		c.running--
		if err := <-c.ended; err != nil {
			return err
		}
	}
	return nil
}

// finish waits for every wave, and returns err or else the first of theirs.
func (c *crew) finish(err error) error {
	for ; c.running > 0; c.running-- {
		err = cmp.Or(err, <-c.ended)
	}
	return err
}
