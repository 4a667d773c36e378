package server

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"
)

// State names what is wrong with a server, in a word or two that fit a header.
type State string

// The states. Each can pass by itself, except LoginRefused.
const (
	Healthy      State = ""
	Unreachable  State = "unreachable"
	HungUp       State = "disconnected"
	Stalled      State = "not answering"
	Full         State = "at maxclients"
	LoginRefused State = "login refused"
	Loading      State = "LOADING"
	Busy         State = "BUSY"
	SaveFailed   State = "MISCONF"
	PrimaryDown  State = "MASTERDOWN"
	ClusterDown  State = "CLUSTERDOWN"
	WritesPaused State = "paused"
)

var explanations = map[State]string{
	Unreachable:  "the server is unreachable",
	HungUp:       "the server closed the connection",
	Stalled:      "the server is not answering",
	Full:         "the server is at maxclients, and takes no new connection",
	LoginRefused: "the server refused the login",
	Loading:      "the server is LOADING its data",
	Busy:         "the server is BUSY running a script",
	SaveFailed:   "the last save failed, so the server may refuse writes (MISCONF)",
	PrimaryDown:  "the replica has lost its primary, and serves no data (MASTERDOWN)",
	ClusterDown:  "the cluster has lost a shard, and serves no keys (CLUSTERDOWN)",
	WritesPaused: "the server holds back writes, for CLIENT PAUSE or a failover",
}

// Explain returns the state as a clause for a message.
func (s State) Explain() string { return explanations[s] }

// StateOf returns the state that an error shows the server to be in. It is Healthy for an
// error that says nothing about the server as a whole.
func StateOf(err error) State {
	switch {
	case err == nil, errors.Is(err, context.Canceled):
		return Healthy
	case errors.Is(err, errNoFreeConn), replyHolds(err, "max number of clients"):
		return Full
	case errors.Is(err, ErrNeedsPassword), errors.Is(err, ErrWrongPassword):
		return LoginRefused
	case replyStarts(err, "LOADING"):
		return Loading
	case replyStarts(err, "BUSY "):
		return Busy
	case replyStarts(err, "MISCONF"):
		return SaveFailed
	case replyStarts(err, "MASTERDOWN"):
		return PrimaryDown
	case replyStarts(err, "CLUSTERDOWN The cluster is down"):
		return ClusterDown
	case !errors.As(err, new(*LinkError)):
		return Healthy
	case errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, context.DeadlineExceeded):
		return Stalled
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return HungUp
	}
	return Unreachable
}

// State returns the state of a server that still answers INFO.
func (i Info) State() State {
	switch {
	case i["loading"] == "1":
		return Loading
	case i["rdb_last_bgsave_status"] == "err", i["aof_last_write_status"] == "err":
		return SaveFailed
	}
	return Healthy
}
