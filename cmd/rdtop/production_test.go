package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func onlineReplica(t *testing.T, primary *sandbox.Server) *sandbox.Server {
	t.Helper()
	replica := testserver.StartReplica(t, primary)
	testserver.Await(t, "the replica", func() bool { return primary.Info(t.Context()).Nested("slave0")["state"] == "online" })
	return replica
}

func tlsFlags(target server.Target, dir string) []string {
	in := func(path string) string { return filepath.Join(dir, filepath.Base(path)) }
	return []string{target.Addr, "--sni", target.TLS.SNI, "--cacert", in(target.TLS.CACert), "--cert", in(target.TLS.Cert), "--key", in(target.TLS.Key)}
}

func TestJobsOverTLSAndASocketAreResumedAndUndoneByIDAlone(t *testing.T) {
	o := newOperator(t)
	// A socket's path must be short.
	dir, err := os.MkdirTemp("", "sock") //nolint:usetesting // see above
	testserver.Check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	s := testserver.Start(t, "unixsocket "+filepath.Join(dir, "r.sock"))
	target := testserver.AddTLS(t, s)[0]
	fill(t, s, 500)
	for from, flags := range map[string][]string{dir: {"-s", "r.sock"}, filepath.Dir(target.TLS.Key): tlsFlags(target, ".")} {
		job := o.command(deleteAll(append(flags, "--rate", "20")...)...)
		job.Dir = from
		job.start()
		testserver.Await(t, "the first delete", func() bool { return keysOn(t, s) < 500 })
		testserver.Check(t, job.Process.Signal(syscall.SIGHUP))
		id := job.ends(exitPartial)
		o.start("resume", id, "--yes", "--rate", "0").ends(exitDone)
		wantKeys(t, s, 0)
		o.start("undo", id, "--yes").ends(exitDone)
		wantKeys(t, s, 500)
	}
}

func TestAClusterOverTLS(t *testing.T) {
	o, c := newOperator(t), testserver.StartCluster(t, 2, false)
	testserver.Check(t, c.Load(t.Context(), 100, setKey))
	targets := testserver.AddTLS(t, c.Primaries...)
	for i, target := range targets {
		_, port, _ := strings.Cut(target.Addr, ":")
		testserver.Do(t, c.Primaries[i], "config", "set", "cluster-announce-port", port)
		// Redis 6.2 takes its own announced port only as it starts.
		testserver.Do(t, c.Primaries[i], "config", "rewrite")
		testserver.Do(t, c.Primaries[i], "save")
		testserver.Check(t, c.Primaries[i].Restart(t.Context()))
	}
	testserver.Await(t, "the new ports", func() bool {
		return !slices.ContainsFunc(c.Primaries, func(s *sandbox.Server) bool {
			nodes := s.Client.ClusterNodes(t.Context()).Val()
			return !strings.Contains(nodes, targets[0].Addr+"@") || !strings.Contains(nodes, targets[1].Addr+"@") ||
				!strings.Contains(s.Client.ClusterInfo(t.Context()).Val(), "cluster_state:ok")
		})
	})
	flags := tlsFlags(targets[0], filepath.Dir(targets[0].TLS.Key))
	o.start(append([]string{"scan", "--json"}, flags...)...).ends(exitDone, `"keys": 100,`)
	id := o.start(deleteAll(flags...)...).ends(exitDone, "100 of 100")
	wantKeys(t, c.Primaries[1], 0)
	o.start("undo", id, "--yes").ends(exitDone, "100 of 100")
}

func TestJobsOnPartOfACluster(t *testing.T) {
	o, c := newOperator(t), testserver.StartCluster(t, 2, false, "cluster-require-full-coverage no")
	testserver.Check(t, c.Load(t.Context(), 100, setKey))
	first, second := c.Primaries[0], c.Primaries[1]
	own := keysOn(t, first)

	forward := testserver.StartProxy(t, first)
	id := o.start(deleteAll(forward.Addr, "--node")...).ends(exitDone, "one node of a cluster")
	wantKeys(t, first, 0)
	wantKeys(t, second, 100-own)
	o.start("undo", id, "--yes").ends(exitDone)
	wantKeys(t, first, own)

	second.Kill()
	id = o.start(deleteAll(first.Addr)...).ends(exitPartial, second.Addr)
	wantKeys(t, first, 0)
	o.start("undo", id, "--yes").ends(exitDone)
	wantKeys(t, first, own)
}

func TestAJobThroughSentinelStopsAtAFailoverAndIsResumed(t *testing.T) {
	const keys = 2000
	o := newOperator(t, passwordVariable+"=primary's")
	primary := testserver.StartWith(t, sandbox.Options{Password: "primary's"})
	fill(t, primary, keys)
	replica := onlineReplica(t, primary)
	sentinel := testserver.StartSentinel(t, primary)
	job := o.start(deleteAll("--sentinel", sentinel.Addr, "--master", sandbox.SentinelMaster, "--rate", "20")...)
	testserver.Await(t, "the first delete", func() bool { return keysOn(t, primary) < keys })
	testserver.Await(t, "a failover", func() bool {
		return sentinel.Client.Do(t.Context(), "sentinel", "failover", sandbox.SentinelMaster).Err() == nil
	})
	id := job.ends(exitPartial, "failed over")

	o.start("resume", id, "--yes", "--rate", "0").ends(exitDone, "may lack its last writes")
	// The old primary took some deletes after its replica had left it.
	if left := keysOn(t, replica); left > keys/2 {
		t.Errorf("%d keys are left on the new primary", left)
	}
	_ = o.start("undo", id, "--yes").Wait()
	wantKeys(t, replica, keys)
}

func TestSentinelPasswords(t *testing.T) {
	o := newOperator(t, passwordVariable+"=shared-secret")
	primary := testserver.StartWith(t, sandbox.Options{Password: "shared-secret"})
	sentinel := testserver.StartSentinel(t, primary)
	scan := []string{"scan", "--sentinel", sentinel.Addr, "--master", sandbox.SentinelMaster}
	testserver.Do(t, sentinel, "acl", "setuser", "default", ">shared-secret")
	o.start(scan...).ends(exitDone)

	testserver.Do(t, sentinel, "acl", "setuser", "default", "resetpass", ">own-secret")
	refused := o.start(scan...)
	if refused.ends(exitFailed, "Sentinel "+sentinel.Addr); strings.Contains(refused.output(), "secret") {
		t.Error("a password was shown:", refused.output())
	}
	o.env = append(o.env, sentinelPasswordVariable+"=own-secret")
	o.start(scan...).ends(exitDone)
}

func TestAJobScansTheReplicaAndWritesOnThePrimary(t *testing.T) {
	o, primary := newOperator(t), testserver.Start(t)
	fill(t, primary, 100)
	replica := onlineReplica(t, primary)
	testserver.Do(t, primary, "acl", "setuser", "default", "-scan")
	o.start(deleteAll(replica.Addr)...).ends(exitFailed, primary.Addr)
	o.start(deleteAll(primary.Addr, "--scan-replica", "--idle", "1s")...).ends(exitFailed, "replica")
	id := o.start(deleteAll(primary.Addr, "--scan-replica")...).ends(exitDone)
	wantKeys(t, primary, 0)
	replica.Kill()
	o.start("undo", id, "--yes").ends(exitDone)
	wantKeys(t, primary, 100)
}

func TestANamedTargetsGuardsHoldForEveryJob(t *testing.T) {
	o, s, other := newOperator(t), testserver.Start(t), testserver.Start(t)
	fill(t, s, 100)
	fill(t, other, 1)
	configure := func(guard string) {
		testserver.Check(t, os.MkdirAll(filepath.Join(o.home, "rdtop"), 0o700))
		testserver.Check(t, os.WriteFile(filepath.Join(o.home, "rdtop", "targets.toml"),
			fmt.Appendf(nil, "[targets.prod]\nurl = '%s'\n%s\n", s.Addr, guard), 0o600))
	}
	configure("protected = ['key:0', 'key:1']")
	id := o.start(deleteAll("prod")...).ends(exitDone, "protected")
	wantKeys(t, s, 12)
	_ = o.start("delete", "prod", "--name", "key:1", "--yes").Wait()
	wantKeys(t, s, 12)
	testserver.Do(t, other, "set", "key:0", "intruder")
	o.start("move", other.Addr, "--prefix", "key:", "--to", "prod", "--replace", "--yes").ends(exitDone, "protected")
	if got := s.Client.Get(t.Context(), "key:0").Val(); got != "0" {
		t.Errorf("a protected key became %q", got)
	}

	configure("read_only = true")
	o.start(deleteAll("prod")...).ends(exitFailed, "read-only")
	o.start("undo", id, "--yes").ends(exitFailed, "read-only")
	o.start("move", other.Addr, "--prefix", "key:", "--to", "prod", "--yes").ends(exitFailed, "read-only")
	wantKeys(t, s, 12)
}

func TestAJobWaitsForALaggingReplica(t *testing.T) {
	o, s := newOperator(t), testserver.Start(t)
	fill(t, s, 100)
	replica := onlineReplica(t, s)
	testserver.Check(t, replica.Signal(syscall.SIGSTOP))
	testserver.Await(t, "the lag", func() bool { lag, _ := s.Info(t.Context()).Nested("slave0").Count("lag"); return lag > 3 })
	job := o.start(deleteAll(s.Addr)...)
	job.says("Waiting: replica " + replica.Addr + " lags")
	wantKeys(t, s, 100)
	testserver.Check(t, replica.Signal(syscall.SIGCONT))
	job.ends(exitDone)
}

func TestAJobWaitsWhileLatencyIsUp(t *testing.T) {
	o, s := newOperator(t), testserver.Start(t)
	fill(t, s, 300)
	link := testserver.StartProxy(t, s)
	job := o.start(deleteAll(link.Addr, "--rate", "10")...)
	job.says("has started")
	testserver.Check(t, link.Delay(250*time.Millisecond))
	job.says("Waiting: latency is up")
	link.Heal()
	left := keysOn(t, s)
	testserver.Await(t, "the job to go on", func() bool { return keysOn(t, s) < left })
	testserver.Check(t, job.Process.Signal(os.Interrupt))
	job.ends(exitPartial)
}

func TestARestartDuringAScanNeverPassesForACleanResult(t *testing.T) {
	const keys = 4000
	o, s := newOperator(t), testserver.Start(t)
	fill(t, s, keys)
	testserver.Do(t, s, "save")
	counted, listed := o.start("scan", s.Addr, "--json", "--rate", "1000"), o.start("scan", s.Addr, "--csv", "--rate", "1000")
	listed.says("key:")
	testserver.Await(t, "both scans", func() bool {
		stats := server.ParseInfo(s.Client.Info(t.Context(), "commandstats").Val())
		calls, _ := stats.Nested("cmdstat_scan").Count("calls")
		return calls >= 8
	})
	testserver.Check(t, s.Restart(t.Context()))
	counted.ends(exitDone, fmt.Sprintf(`"keys": %d,`, keys), `"estimated": false`)
	listed.ends(exitPartial, "came twice")
}

func TestASilentPipeCanBeInterrupted(t *testing.T) {
	o := newOperator(t)
	for _, args := range [][]string{{"scan"}, {"scan", os.DevNull, "--names-from"}, {"diff", "-"}} {
		path := filepath.Join(t.TempDir(), "pipe")
		testserver.Check(t, syscall.Mkfifo(path, 0o600))
		command := o.command(append(args, path)...)
		command.Stdin = strings.NewReader(`{"format": 1, "groups": []}`)
		command.start()
		// Opening returns once rdtop has opened the other end.
		writer, err := os.OpenFile(path, os.O_WRONLY, 0)
		testserver.Check(t, err)
		testserver.Check(t, command.Process.Signal(os.Interrupt))
		command.ends(exitPartial, "stopped")
		testserver.Check(t, writer.Close())
	}
}
