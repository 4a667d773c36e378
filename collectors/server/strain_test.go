package server

import (
	"strings"
	"testing"
)

// A real replica would have to be sent over 64 MiB.
func TestAReplicaFarBehindIsAStrain(t *testing.T) {
	t.Parallel()
	reading := Reading{Info: ParseInfo("master_repl_offset:209715300\r\nslave0:ip=10.0.0.2,port=6379,state=online,offset=100,lag=0")}
	if got := reading.strain(0); !strings.Contains(got, "lags by 200 MiB") {
		t.Error(got)
	}
}
