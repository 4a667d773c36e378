package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func wantScan(t *testing.T, code int, text string, args ...string) {
	t.Helper()
	scan := exec.CommandContext(t.Context(), "rdtop", append([]string{"scan", "--json"}, args...)...)
	if output, _ := scan.CombinedOutput(); scan.ProcessState.ExitCode() != code || !strings.Contains(string(output), text) {
		t.Errorf("%v: exit code %d, want %d and %q in:\n%s", args, scan.ProcessState.ExitCode(), code, text, output)
	}
}

func TestScanOfAClusterWithALostNodeIsPartial(t *testing.T) {
	t.Parallel()
	c := testserver.StartCluster(t, 2, false)
	testserver.Check(t, c.Load(t.Context(), 100, func(n int) []any { return []any{"set", fmt.Sprint("key:", n), n} }))
	first, second := c.Primaries[0], c.Primaries[1]
	onFirst := fmt.Sprintf(`"keys": %d,`, first.Client.DBSize(t.Context()).Val())

	wantScan(t, exitDone, `"keys": 100,`, first.Addr)
	wantScan(t, exitDone, onFirst, first.Addr, "--node")
	second.Kill()
	wantScan(t, exitPartial, onFirst, first.Addr)
	wantScan(t, exitPartial, second.Addr+": connection refused", first.Addr)
	wantScan(t, exitFailed, "rdtop: "+second.Addr+": connection refused\n", second.Addr)
}

func TestScanOfAReplicaThroughSentinel(t *testing.T) {
	t.Parallel()
	primary := testserver.Start(t)
	testserver.Do(t, primary, "set", "key", 1)
	testserver.StartReplica(t, primary)
	testserver.Await(t, "the replica", func() bool { return primary.Info(t.Context()).Nested("slave0")["state"] == "online" })
	testserver.Do(t, primary, "acl", "setuser", "default", "-scan")
	sentinel := testserver.StartSentinel(t, primary)

	through := []string{"--sentinel", sentinel.Addr, "--master", sandbox.SentinelMaster}
	wantScan(t, exitFailed, "does not permit SCAN", through...)
	wantScan(t, exitDone, `"keys": 1,`, append(through, "--scan-replica")...)
}
