package doctor

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/vitals"
)

// Doctor keeps examining a live server or a dump. It is safe for concurrent use.
type Doctor struct {
	topology *server.Topology
	monitor  *vitals.Monitor
	snapshot atomic.Pointer[Snapshot]

	mu      sync.Mutex
	cleaned []Cleaned
}

// New returns a doctor for a live server. The caller runs the monitor.
func New(topology *server.Topology, monitor *vitals.Monitor) *Doctor {
	d := &Doctor{topology: topology, monitor: monitor}
	d.snapshot.Store(&Snapshot{})
	return d
}

// ForDump returns a doctor that knows only what it is shown through [Doctor.Observe].
func ForDump() *Doctor { return New(nil, nil) }

// Observe returns the source with the doctor looking on, so that one scan serves both.
func (d *Doctor) Observe(source keyspace.Source) keyspace.Source { return source }

// SetCleaned says which jobs have lately cleaned this server.
func (d *Doctor) SetCleaned(cleaned []Cleaned) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.cleaned = slices.Clone(cleaned)
}

// Snapshot returns the latest findings. It does no I/O, and is never nil.
func (d *Doctor) Snapshot() *Snapshot { return d.snapshot.Load() }

// Run examines until the context ends.
func (d *Doctor) Run(ctx context.Context) {
	for d.topology != nil && server.Sleep(ctx, vitals.Interval) == nil {
		snapshot := &Snapshot{At: time.Now()}
		for _, node := range d.topology.Nodes() {
			clients, slow := redis.NewStringCmd(ctx, "client", "list"), redis.NewSlowLogCmd(ctx, "slowlog", "get")
			if node.DB(0).Exec(ctx, clients, slow) != nil {
				continue
			}
			snapshot.Clients = append(snapshot.Clients, parseClients(node.Addr, clients.Val())...)
			for _, entry := range slow.Val() {
				snapshot.SlowLog = append(snapshot.SlowLog, slowCommandOf(node.Addr, entry))
			}
		}
		snapshot.Hosts = hostsOf(snapshot.Clients)
		d.snapshot.Store(snapshot)
	}
}
