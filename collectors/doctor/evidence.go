package doctor

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/vitals"
)

// evidence is all that the rules may look at.
type evidence struct {
	// standing is what the last examination found.
	standing []Finding
	// nodes is empty for a dump.
	nodes []*node
	// keys is nil until enough of them have been seen.
	keys    *keys
	cleaned []Cleaned
	model   *footprint.Model
	shell   shell
}

// node is the evidence about one server process.
type node struct {
	vitals.Status
	lists
	// window holds the samples that rates covers, oldest first. It ends with Sample.
	window []*vitals.Sample
	rates  vitals.Rates
}

func newNode(status vitals.Status, l lists, window time.Duration) *node {
	from := max(0, len(status.Recent)-2)
	for from > 0 && status.Sample.At.Sub(status.Recent[from].At) < window-vitals.FirstWindow {
		from--
	}
	samples := status.Recent[from:]
	return &node{Status: status, lists: l, window: samples, rates: vitals.Between(samples[0], status.Sample)}
}

func (n *node) evicting() bool { return n.rates.Evictions.Value > 0 }

func (n *node) volatile() bool { return strings.HasPrefix(n.Sample.Policy, "volatile-") }

// filledTo reports whether that share of maxmemory is in use.
func (n *node) filledTo(part float64) bool {
	return n.Sample.Memory.Limited() && n.Sample.Memory.Pressure().Value >= part
}

// budget is what clients and scripts are measured against: maxmemory or, without one, the
// memory in use, but no less than a gigabyte.
func (n *node) budget() (bytes int64, name string) {
	if m := n.Sample.Memory; m.Limited() {
		return m.Max.Value, "maxmemory"
	}
	return max(n.Sample.Memory.Used.Value, 1<<30), "memory"
}

// settings holds replies to CONFIG GET. It is empty where they cannot be read.
type settings map[string]string

func (s settings) number(name string, otherwise int64) int64 {
	if n, err := strconv.ParseInt(s[name], 10, 64); err == nil && n >= 0 {
		return min(n, 1<<40)
	}
	return otherwise
}

// settings returns those of the first node, which stands for all where keys are concerned.
func (e *evidence) settings() settings {
	if len(e.nodes) == 0 {
		return nil
	}
	return e.nodes[0].config
}

// keys is the evidence from a scan or a sample, and from a closer look at a few of its keys.
type keys struct {
	*keyspace.Summary
	began time.Time
	// fullAt is when the last scan that saw every key began, or zero if none did.
	fullAt time.Time
	// large holds the largest keys, and unseen those of them that only an earlier full scan found.
	large, unseen []keyspace.Record
	locks         []lockFamily
	*closeLook
	queues []queue
	// earlier is the first summary that was finished, if this is a later one.
	earlier *keyspace.Summary
}

// owner returns what the records of a node hold in their Node field.
func (k *keys) owner(n *node) string {
	if len(k.Nodes()) == 0 {
		return ""
	}
	return n.Addr
}

// withoutTTL returns the groups of a node's keys without a TTL, the largest first, and their sum.
func (k *keys) withoutTTL(n *node) ([]keyspace.Row, keyspace.Tally) {
	owner := k.owner(n)
	view := k.Narrow(keyspace.Filter{NoTTL: true, Node: owner})
	rows, sum := view.Groups, view.Tally
	for _, r := range k.unseen {
		if !r.HasTTL() && r.Node == owner {
			row := keyspace.KeyRowOf(r)
			rows, sum = append(rows, row), sum.Plus(row.Tally)
		}
	}
	slices.SortStableFunc(rows, largestFirst(func(r keyspace.Row) int64 { return r.Bytes }))
	// The scan may be older than a clean-up that INFO already shows.
	if used := n.Sample.Memory.Used; used.Known {
		sum.Bytes = min(sum.Bytes, n.Sample.Memory.Data())
	}
	return rows, sum
}

// mainGroups returns the groups that hold enough of the memory to be worth a closer look.
func mainGroups(summary *keyspace.Summary) []keyspace.Row {
	const manyKeys = 50
	var rows []keyspace.Row
	for _, row := range summary.Groups {
		if share(row.Bytes, summary.Bytes) < worthSaving {
			break
		}
		if row.Kind == keyspace.GroupRow && row.Keys >= manyKeys {
			rows = append(rows, row)
		}
	}
	return rows
}
