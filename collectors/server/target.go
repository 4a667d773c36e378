// Package server reaches Redis and Valkey: connections, topology, capabilities and pacing.
// A standalone server is a topology of one node.
package server

import "github.com/rdtop/rdtop/collectors/keyspace"

// Target says where a server is and how to log in. Its JSON form, which jobs store, holds
// no password.
type Target struct {
	// Name is the target's name in the config file, if it came from there.
	Name string `json:"name,omitempty"`
	// Network is "tcp" or "unix".
	Network  string              `json:"network"`
	Addr     string              `json:"addr"`
	User     string              `json:"user,omitempty"`
	Password Secret              `json:"-"`
	DB       keyspace.Maybe[int] `json:"db"`
	// ReadOnly makes every connection refuse to send a command that could write.
	ReadOnly bool `json:"-"`
	// Protected lists prefixes that no job may touch.
	Protected []keyspace.Name `json:"protected,omitempty"`
}

// String names the target for the user.
func (t Target) String() string { return t.Addr }

// Secret is a password. Formatting it never shows it.
type Secret string

func (Secret) String() string { return "***" }

// GoString implements [fmt.GoStringer].
func (s Secret) GoString() string { return s.String() }
