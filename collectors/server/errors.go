package server

import (
	"crypto/tls"
	"errors"
	"net"
	"strings"

	"github.com/redis/go-redis/v9"
)

var (
	// ErrNeedsPassword means that the server wants a login, and none was given.
	ErrNeedsPassword = errors.New("the server needs a password")
	// ErrWrongPassword means that the server refused the login.
	ErrWrongPassword = errors.New("wrong user name or password")
	// ErrFailedOver is returned instead of sending a write to a primary that Sentinel has replaced.
	ErrFailedOver = errors.New("it has failed over, and is no longer the primary")
)

// LinkError means that a connection failed. The commands sent on it may or may not have run.
type LinkError struct {
	Addr  string
	Cause error
}

func (e *LinkError) Unwrap() error { return e.Cause }

func (e *LinkError) Error() string {
	cause := e.Cause
	if operation, ok := errors.AsType[*net.OpError](cause); ok {
		cause = operation.Err
	}
	switch state := StateOf(e); {
	case errors.As(cause, new(*tls.CertificateVerificationError)):
		return e.Addr + ": " + cause.Error() + "; see --cacert and --sni"
	case state == Stalled, state == HungUp, state == Full:
		return e.Addr + ": " + state.Explain()
	}
	return e.Addr + ": " + strings.TrimPrefix(cause.Error(), "connect: ")
}

// IsReply reports whether err is the server's own answer, [redis.Nil] included.
func IsReply(err error) bool {
	_, isReply := errors.AsType[redis.Error](err)
	return isReply
}

// IsRedirect reports whether a cluster node turned a command away, unrun, because the key's
// slot is elsewhere, is moving or is not served at the moment.
func IsRedirect(err error) bool {
	return replyStarts(err, "MOVED ", "ASK ", "TRYAGAIN", "CLUSTERDOWN") ||
		replyHolds(err, "non local key", "cluster is down", "during rehashing of slot", "slot is unstable", "slot not served")
}

// IsDenied reports whether the server does not know a command or does not permit it, to this
// user or on this key.
func IsDenied(err error) bool {
	return replyStarts(err, "NOPERM") || !replyHolds(err, "oom command") && replyHolds(err,
		"unknown command", "unknown subcommand", "unknown redis command", "unsupported command",
		"not allowed", "is disabled", "acl failure", "the user executing the script can't")
}

// IsKeyDenied reports whether the user may run a command, but not on that key.
func IsKeyDenied(err error) bool { return IsDenied(err) && replyHolds(err, " access ") }

func replyStarts(err error, prefixes ...string) bool {
	return replyMatches(err, prefixes, strings.HasPrefix)
}

func replyHolds(err error, phrases ...string) bool {
	return replyMatches(err, phrases, func(text, phrase string) bool {
		return strings.Contains(strings.ToLower(text), phrase)
	})
}

func replyMatches(err error, parts []string, match func(text, part string) bool) bool {
	if reply, ok := errors.AsType[redis.Error](err); ok {
		for _, part := range parts {
			if match(reply.Error(), part) {
				return true
			}
		}
	}
	return false
}
