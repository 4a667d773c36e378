package session

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func TestTheScanWaitsForAPlan(t *testing.T) {
	const keys = 5000
	server := testserver.Start(t)
	testserver.Check(t, server.Load(t.Context(), keys, func(n int) []any { return []any{"set", fmt.Sprint("old:", n), n} }))
	s := Start(t.Context(), Options{Target: new(server.Target()), ScanRate: 1, Store: actions.StoreAt(t.TempDir())})
	defer s.Close()
	testserver.Await(t, "the scan to begin", func() bool { return s.Snapshot().Keys != nil })

	var meanwhile int64
	uncap := sync.OnceFunc(func() {
		s.ScanThrottle().SetRate(0)
		time.Sleep(1500 * time.Millisecond)
		meanwhile = s.Snapshot().Keys.Progress.Examined
	})
	request := actions.Request{Action: actions.Delete, Selector: &keyspace.Selector{Prefixes: []keyspace.Name{"old:"}}}
	_, err := s.Plan(t.Context(), request, "", func(keyspace.Progress) { uncap() })
	testserver.Check(t, err)
	if meanwhile > keys/10 {
		t.Errorf("the scan reached %d keys while the plan was made", meanwhile)
	}
	testserver.Await(t, "the scan to end", func() bool { return s.Snapshot().Keys.Keys == keys && s.Snapshot().Keys.Done })
}
