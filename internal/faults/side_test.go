//go:build linux

package faults

import (
	"context"
	_ "embed"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/proxy"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// latency keeps a job's commands in flight for most of its time, where faults can meet them.
const latency = time.Millisecond

// side is a job's source or destination. The test's own client never goes through the proxy.
type side struct {
	nodes  []*sandbox.Server
	client redis.UniversalClient
	// proxy is nil for a cluster, whose nodes give out their own addresses.
	proxy *proxy.Proxy
	addr  string
}

// rights are those that rdtop's user may have. Without scripts it guards with transactions, and
// without UNLINK it drains large keys.
var rights = []string{"+@all", "+@all", "+@all", "+@all -eval", "+@all -unlink"}

const user, password = "oncall", "sesame"

func (s *side) url() string { return "redis://" + user + ":" + password + "@" + s.addr }

func startSide(t *testing.T, server, allowed string, clustered bool) *side {
	t.Helper()
	options := sandbox.Options{Binary: server, Config: []string{
		"appendonly yes", "appendfsync always", "user " + user + " on >" + password + " ~* " + allowed,
	}}
	if clustered {
		cluster, err := sandbox.StartCluster(t.Context(), options, 2, false)
		testserver.Check(t, err)
		t.Cleanup(cluster.Close)
		return &side{nodes: cluster.Primaries, client: cluster.Client, addr: cluster.Primaries[0].Addr}
	}
	node := testserver.StartWith(t, options)
	link := testserver.StartProxy(t, node)
	testserver.Check(t, link.Delay(latency))
	return &side{nodes: []*sandbox.Server{node}, client: node.Client, proxy: link, addr: link.Addr}
}

func (s *side) onEachNode(t *testing.T, command ...any) {
	t.Helper()
	for _, node := range s.nodes {
		testserver.Do(t, node, command...)
	}
}

func (s *side) keys(t *testing.T, pattern string) (names []string) {
	t.Helper()
	for _, node := range s.nodes {
		found, err := node.Client.Keys(t.Context(), pattern).Result()
		testserver.Check(t, err)
		names = append(names, found...)
	}
	return names
}

func (s *side) awaitService(t *testing.T) {
	t.Helper()
	for _, node := range s.nodes {
		testserver.Await(t, "the cluster", func() bool {
			return s.proxy != nil || strings.Contains(node.Client.ClusterInfo(t.Context()).Val(), "cluster_state:ok")
		})
	}
}

// touchScript reads values with plain commands, and shares no code with rdtop. Unlike
// [testserver.ContentsOf] it runs inside the server, since a key is read while a job works on it.
//
//go:embed testdata/touch.lua
var touchScript string

type verb string

const (
	look   verb = "look"
	create verb = "create"
	update verb = "update"
	expire verb = "expire"
	remove verb = "delete"
)

// operation is one call of touch.lua. A token that is used once makes each value unique.
type operation struct {
	verb     verb
	kind     string
	elements int
	token    string
	ttl      time.Duration
}

func (s *side) touch(ctx context.Context, name string, op operation) (before, after state, err error) {
	reply, err := s.client.Eval(ctx, touchScript, []string{name}, string(op.verb), op.kind, op.elements, op.token, op.ttl.Milliseconds()).Slice()
	if err != nil {
		return before, after, err
	}
	return state{reply[0].(string), reply[1].(int64)}, state{reply[2].(string), reply[3].(int64)}, nil
}
