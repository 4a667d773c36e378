package server

import (
	"errors"

	"github.com/redis/go-redis/v9"
)

// LinkError means that a connection failed. The commands sent on it may or may not have run.
type LinkError struct {
	Addr  string
	Cause error
}

func (e *LinkError) Error() string { return e.Addr + ": " + e.Cause.Error() }
func (e *LinkError) Unwrap() error { return e.Cause }

// IsReply reports whether err is the server's own answer, [redis.Nil] included.
func IsReply(err error) bool {
	var reply redis.Error
	return errors.As(err, &reply)
}
