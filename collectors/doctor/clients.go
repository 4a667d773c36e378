package doctor

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// idleAfter is the silence after which a connection counts as idle.
const idleAfter = time.Minute

// Client is one line of CLIENT LIST. Its text is spelt.
type Client struct {
	Node string `json:"node"`
	ID   int64  `json:"id"`
	Addr string `json:"addr"`
	Name string `json:"name,omitempty"`
	User string `json:"user,omitempty"`
	// Command is the last one that it ran.
	Command string        `json:"command,omitempty"`
	Age     time.Duration `json:"age_ns"`
	Idle    time.Duration `json:"idle_ns"`
	// Bytes is all its memory, of which Output is replies not yet read and Input is commands not yet run.
	Bytes  int64 `json:"bytes"`
	Output int64 `json:"output_bytes"`
	Input  int64 `json:"input_bytes"`
	// Replication marks a replica, or a replica's link to its primary.
	Replication bool `json:"replication,omitempty"`
}

// String names the client for people.
func (c Client) String() string {
	if c.Name == "" {
		return c.Addr
	}
	return c.Name + " (" + c.Addr + ")"
}

// Kill returns the fix that closes the client's connection.
func (c Client) Kill() *Fix { return &Fix{Kind: KillClient, Node: c.Node, Client: c} }

// Host is the connections that share an address and a client name.
type Host struct {
	Addr, Name string
	// Idle counts the connections that have been silent for a minute.
	Connections, Idle int
	Bytes             int64
}

// parseClients reads CLIENT LIST, passing over lines without an id. The largest comes first.
func parseClients(node, text string) []Client {
	var clients []Client
	fields := server.Info{}
	count := func(name string) int64 {
		n, _ := fields.Count(name)
		return min(n, 1<<40)
	}
	seconds := func(name string) time.Duration { return time.Duration(min(count(name), 1<<32)) * time.Second }
	// The text is cloned, so that a client that is kept does not keep the whole reply.
	spelt := func(name string) string { return strings.Clone(keyspace.Spell(fields[name])) }
	for line := range strings.Lines(text) {
		clear(fields)
		for field := range strings.FieldsSeq(line) {
			if name, value, found := strings.Cut(field, "="); found {
				fields[name] = value
			}
		}
		id, found := fields.Count("id")
		if !found {
			continue
		}
		client := Client{
			Node: node, ID: id, Addr: spelt("addr"), Name: spelt("name"), User: spelt("user"), Command: spelt("cmd"),
			Age: seconds("age"), Idle: seconds("idle"),
			Output: count("omem"), Input: count("qbuf") + count("argv-mem") + count("multi-mem"),
			Replication: strings.ContainsAny(fields["flags"], "SM") && !strings.Contains(fields["flags"], "O"),
		}
		client.Bytes = max(count("tot-mem"), client.Output+client.Input)
		clients = append(clients, client)
	}
	slices.SortFunc(clients, largestClientFirst)
	return clients
}

func largestClientFirst(a, b Client) int {
	return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.ID, b.ID))
}

// hostsOf gathers clients by host and name, the most numerous first.
func hostsOf(clients []Client) []Host {
	hosts := make([]Host, len(clients))
	for i, client := range clients {
		hosts[i] = Host{Addr: client.Addr, Name: client.Name, Connections: 1, Bytes: client.Bytes}
		if colon := strings.LastIndexByte(client.Addr, ':'); colon >= 0 {
			hosts[i].Addr = client.Addr[:colon]
		}
		if client.Idle >= idleAfter {
			hosts[i].Idle = 1
		}
	}
	return mergeHosts(hosts)
}

func mergeHosts(parts []Host) []Host {
	sums := map[[2]string]Host{}
	for _, part := range parts {
		id := [2]string{part.Addr, part.Name}
		sum := sums[id]
		sums[id] = Host{part.Addr, part.Name, sum.Connections + part.Connections, sum.Idle + part.Idle, sum.Bytes + part.Bytes}
	}
	return slices.SortedFunc(maps.Values(sums), func(a, b Host) int {
		return cmp.Or(cmp.Compare(b.Connections, a.Connections), cmp.Compare(a.Addr, b.Addr), cmp.Compare(a.Name, b.Name))
	})
}
