// Package server reaches Redis and Valkey: connections, topology, capabilities and pacing.
// A standalone server is a topology of one node.
package server

import (
	"github.com/rdtop/rdtop/collectors/keyspace"
)

// Target says where a server is and how to log in. Its JSON form, which jobs store, holds
// no password, and all else that is needed to connect again.
type Target struct {
	// Name is the target's name in the config file, if it came from there.
	Name string `json:"name,omitempty"`
	// Network is "tcp" or "unix".
	Network string `json:"network"`
	// Addr is the server's address or, with Master, the Sentinels', separated by commas.
	Addr     string              `json:"addr"`
	User     string              `json:"user,omitempty"`
	Password Secret              `json:"-"`
	DB       keyspace.Maybe[int] `json:"db"`
	TLS      TLS                 `json:"tls,omitzero"`

	// Master is the name under which the Sentinels know the primary.
	Master string `json:"master,omitempty"`
	// SentinelPassword is for Sentinels whose login differs from the server's.
	SentinelPassword Secret `json:"-"`
	// OneNode keeps to Addr, even if it is part of a cluster.
	OneNode bool `json:"one_node,omitempty"`
	// ScanReplica has scans read from a replica of each primary.
	ScanReplica bool `json:"-"`
	// MayTouch lets a scan ask for lengths even where that resets idle times.
	MayTouch bool `json:"-"`

	// ReadOnly makes every connection refuse to send a command that could write.
	ReadOnly bool `json:"-"`
	// Protected lists prefixes that no job may touch.
	Protected []keyspace.Name `json:"protected,omitempty"`
}

// String names the target for the user.
func (t Target) String() string {
	switch {
	case t.Name != "":
		return t.Name
	case t.Master != "":
		return keyspace.Spell(t.Master + " via " + t.Addr)
	}
	return keyspace.Spell(t.Addr)
}

// Secret is a password. Formatting it never shows it.
type Secret string

func (Secret) String() string { return "***" }

// GoString implements [fmt.GoStringer].
func (s Secret) GoString() string { return s.String() }
