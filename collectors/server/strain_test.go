package server

import (
	"strings"
	"testing"
)

// A real backlog is gone too soon for a test to count on seeing it.
func TestALazyFreeBacklogOrAReplicaFarBehindIsAStrain(t *testing.T) {
	t.Parallel()
	for info, want := range map[string]string{
		"lazyfree_pending_objects:50000": "50000 deleted values still to free",
		"master_repl_offset:209715300\r\nconnected_slaves:1\r\nslave0:ip=10.0.0.2,port=6379,state=online,offset=100,lag=0": "lags by 200 MiB",
		"lazyfree_pending_objects:20\r\nused_memory:900\r\nmaxmemory:100":                                                  "",
	} {
		reading := Reading{Info: ParseInfo(info)}
		if got := reading.strain(0); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q: got %q, want %q", info, got, want)
		}
	}
}
