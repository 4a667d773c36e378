package actions

import "time"

// SetDiskSpace stands in for the disk. A job asks it between reading values and writing keys,
// so a test can also use it to act at that moment.
func (s *Store) SetDiskSpace(free func() int64) {
	s.diskSpace = func(string) (int64, int64, error) { return free(), 1 << 40, nil }
}

// SetPatience shortens the wait for a fault to pass.
func (s *Store) SetPatience(patience time.Duration) { s.patience = patience }
