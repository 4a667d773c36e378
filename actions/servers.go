package actions

import (
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// Servers are the connections that a job works through. The caller keeps them open until it ends.
type Servers struct {
	Source *server.Topology
	// Destination is needed by a move, and by its undo.
	Destination *server.Topology
}

func (s Servers) all() []*server.Topology {
	if s.Destination == nil {
		return []*server.Topology{s.Source}
	}
	return []*server.Topology{s.Source, s.Destination}
}

func (s Servers) nodes() (nodes []*server.Node) {
	for _, topology := range s.all() {
		nodes = append(nodes, topology.Nodes()...)
	}
	return nodes
}

func (s Servers) runIDs() map[string]bool {
	ids := map[string]bool{}
	for _, node := range s.nodes() {
		ids[node.Last().Info["run_id"]] = true
	}
	return ids
}

// protected returns the prefixes that a job may touch on neither server.
func (s Servers) protected() (prefixes []keyspace.Name) {
	for _, topology := range s.all() {
		prefixes = append(prefixes, topology.Target.Protected...)
	}
	return prefixes
}

// Close ends the connections.
func (s Servers) Close() {
	for _, topology := range s.all() {
		topology.Close()
	}
}
