package doctor

import (
	"fmt"
	"io"
	"net"
	"strings"
	"syscall"
	"testing"
	"unicode"

	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// dial opens a connection that sends the text, and never reads.
func (v *visit) dial(text string) {
	conn, err := new(net.Dialer).DialContext(v.Context(), "tcp", v.Addr)
	testserver.Check(v.T, err)
	v.Cleanup(func() { _ = conn.Close() })
	_, _ = io.WriteString(conn, text)
}

func TestClientBuffersStayInTheHistory(t *testing.T) {
	v := newVisit(t, "maxmemory 64mb")
	v.fill("page", 1, 8000)
	v.dial("client setname exporter\r\n" + strings.Repeat("get page:0\r\n", 3000))
	var f *Finding
	testserver.Await(t, "the client to be named", func() bool {
		f = find(v.glance().Findings, ClientBuffers)
		return f != nil && f.Fix != nil
	})
	if f.Fix.Kind != KillClient || f.Fix.Client.Name != "exporter" || f.Fix.Node != v.Addr || !strings.Contains(f.Summary, "exporter") {
		t.Fatalf("%+v", f)
	}

	v.do("client", "kill", "id", f.Fix.Client.ID)
	past := find(v.until(ClientBuffers, false, v.glance).History, ClientBuffers)
	if past == nil || !strings.Contains(past.Summary, "exporter") || past.Fix != nil || past.LastSeen.Before(past.FirstSeen) {
		t.Fatalf("%+v", past)
	}
}

func TestAStoppedReplicaIsReplicationAndNotClientBuffers(t *testing.T) {
	v := newVisit(t, "maxmemory 100mb", "repl-backlog-size 1mb")
	replica := testserver.StartReplica(t, v.Server)
	v.arrive(v.Target())
	quiet(t, v.glance(), Replication)

	testserver.Check(t, replica.Signal(syscall.SIGSTOP))
	value := strings.Repeat("v", 8000)
	v.load(4000, func(int) []any { return []any{"set", "churn", value} })
	s := v.until(Replication, true, v.glance)
	fires(t, s, Replication, Warning, "")
	quiet(t, s, ClientBuffers)
	if len(s.Replicas) != 1 || s.Replicas[0].Addr != replica.Addr {
		t.Errorf("%+v", s.Replicas)
	}

	replica.Kill()
	testserver.Await(t, "the replica to go", func() bool { return len(v.glance().Replicas) == 0 })
	fires(t, v.glance(), Replication, Warning, replica.Addr+" has disconnected")
}

func TestAReplicaWithoutItsPrimary(t *testing.T) {
	v := newVisit(t)
	v.arrive(testserver.StartReplica(t, v.Server).Target())
	calm(t, v.examine())
	v.Kill()
	fires(t, v.until(Replication, true, v.glance), Replication, Critical, v.Addr)
}

func TestScriptCache(t *testing.T) {
	v := newVisit(t)
	v.load(3000, func(n int) []any { return []any{"eval", "return ARGV[1]", 0, n} })
	s := v.glance()
	quiet(t, s, ScriptCache)
	if v.doctor.monitor.Snapshot().Total.Sample.CapsScripts {
		v.load(3000, func(n int) []any { return []any{"eval", fmt.Sprint("return ", n), 0} })
		quiet(t, v.glance(), ScriptCache)
	}

	v.load(3000, func(n int) []any { return []any{"script", "load", fmt.Sprint("return -", n)} })
	fires(t, v.glance(), ScriptCache, Warning, "keeps growing")
	v.do("config", "set", "maxmemory", "8mb")
	fires(t, v.glance(), ScriptCache, Warning, "of maxmemory")
}

func TestConnections(t *testing.T) {
	v := newVisit(t, "maxclients 50")
	open := func(count int) {
		for range count {
			v.dial("client setname worker\r\n")
		}
	}
	open(20)
	quiet(t, v.glance(), Connections)

	open(20)
	testserver.Await(t, "every worker", func() bool { return v.glance().Hosts[0].Connections == 40 })
	f := fires(t, v.glance(), Connections, Warning, "of the 50 connections")
	if f.Evidence[1] != "worker (127.0.0.1): 40 connections, 0 idle for a minute or more" || f.View != HostsView {
		t.Errorf("%+v", f)
	}
	open(20)
	testserver.Await(t, "a rejection", func() bool { return v.info("rejected_connections") > 0 })
	fires(t, v.glance(), Connections, Critical, "turns away")
}

func TestTheSlowLogShowsNoValues(t *testing.T) {
	v := newVisit(t)
	v.do("config", "set", "slowlog-log-slower-than", "0")
	v.do("set", "name\x1b[2J", "secret")
	v.do("echo", "secret")
	v.do("config", "set", "slowlog-log-slower-than", "-1")
	log := fmt.Sprint(v.glance().SlowLog)
	if !strings.Contains(log, `set name\x1b[2J ...`) || strings.Contains(log, "secret") {
		t.Error(log)
	}
}

func FuzzClientList(f *testing.F) {
	f.Add("id=6 addr=[::1]:50 name=a=b age=1 idle=99 flags=N qbuf=26 omem=10 tot-mem=61466 cmd=client|list\nid=7 addr=/s:0 flags=SO\n")
	f.Add("id=1 name=\x1b]0;x\x07 age=9223372036854775807 omem=9223372036854775807 qbuf=-1\r\n\nid= =")
	f.Fuzz(func(t *testing.T, text string) {
		clients := parseClients("node", text)
		for _, c := range clients {
			if min(c.Bytes, c.Output, c.Input, int64(c.Age), int64(c.Idle)) < 0 || strings.ContainsFunc(c.String()+c.User+c.Command, unicode.IsControl) {
				t.Errorf("%+v", c)
			}
		}
		counted := 0
		for _, host := range hostsOf(clients) {
			counted += host.Connections
		}
		if counted != len(clients) {
			t.Errorf("%d clients, and %d by host", len(clients), counted)
		}
	})
}
