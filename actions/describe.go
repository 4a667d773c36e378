package actions

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/units"
)

const (
	// A plan of up to this many named keys and bytes is confirmed with one letter.
	casualKeys  = 5
	casualBytes = 1 << 20
)

// describe words a new plan, and refuses it if the disk or the destination cannot take it.
func (p *Plan) describe(ctx context.Context, request *Request, found *findings) error {
	m, dbs := p.manifest, slices.Sorted(maps.Keys(found.dbs))
	if len(dbs) == 0 && request.DB.Known {
		dbs = []int{request.DB.Value}
	}
	p.sayServer("Server", p.servers.Source, dbs)
	if total := keysIn(p.servers.Source); total >= p.Keys && p.Keys > 0 {
		p.say(KeysLabel, "%s; %s of all keys", m.What, units.Percent(float64(p.Keys)/float64(total)))
	} else {
		p.say(KeysLabel, "%s", m.What)
	}
	p.sayLeftOut(found)
	if m.Gap != "" {
		p.warn("some keys could not be listed, and stay: %s", m.Gap)
	}
	if p.Keys == 0 {
		return nil
	}
	p.warnOfKeys(found)
	if m.Action == Move {
		if err := p.describeDestination(ctx, found); err != nil {
			return err
		}
	}
	p.sayPace()
	p.sayEffect()
	_, named := request.Selector.Keys()
	p.casual = named && p.Keys <= casualKeys && p.Bytes <= casualBytes && found.delicate.count == 0
	return p.describeUndo(ctx, found.nameBytes)
}

func (p *Plan) sayServer(label string, topology *server.Topology, dbs []int) {
	where := topology.Target.String()
	if topology.Clustered() && topology.Target.OneNode {
		p.say(label, "%s, one node of a cluster: the keys of its other nodes are not covered", where)
		return
	}
	if topology.Clustered() {
		p.say(label, "%s, a cluster of %s", where, countOf(int64(len(topology.Nodes())), "shard"))
		return
	}
	for _, db := range dbs {
		where += fmt.Sprintf(" db%d", db)
	}
	if replicas, _ := topology.Nodes()[0].Last().Info.Count("connected_slaves"); replicas > 0 {
		where += ", primary with " + countOf(replicas, "replica")
	}
	p.say(label, "%s", where)
}

func keysIn(topology *server.Topology) (total int64) {
	for _, node := range topology.Nodes() {
		for _, keys := range node.Last().Info.KeyCounts() {
			total += keys
		}
	}
	return total
}

func (p *Plan) sayLeftOut(found *findings) {
	if found.spared.count > 0 {
		p.say("Left out", "%s named like a lock or a queue; select by name to include: %s",
			countOf(found.spared.count, "key"), found.spared.show(maxListed))
	}
	if found.protected.count > 0 {
		p.say("Left out", "%s under a protected prefix: %s", countOf(found.protected.count, "key"), found.protected.show(maxExamples))
	}
	if found.sooner.count > 0 {
		p.say("Left out", "%s with a shorter TTL already", countOf(found.sooner.count, "key"))
	}
	if found.modelled {
		p.say("Note", "sizes are estimated from lengths, since MEMORY USAGE is not permitted")
	}
}

func (p *Plan) warnOfKeys(found *findings) {
	switch {
	case found.recent == 0:
	case found.sampled >= found.seen:
		p.warn("%s used in the last hour", countOf(min(found.recent, p.Keys), "key"))
	default:
		p.warn("about %s used in the last hour", countOf(max(1, p.Keys*found.recent/found.sampled), "key"))
	}
	if found.delicate.count > 0 {
		p.warn("%s named like a lock or a queue: %s", countOf(found.delicate.count, "key"), found.delicate.show(maxExamples))
	}
}

func (l *nameList) show(most int) string {
	shown := l.first[:min(most, len(l.first))]
	if more := l.count - int64(len(shown)); more > 0 {
		return fmt.Sprintf("%s and %s more", strings.Join(shown, ", "), units.Count(more))
	}
	return strings.Join(shown, ", ")
}

func (p *Plan) sayPace() {
	if p.rate == 0 {
		p.say("Pace", "no cap; waits when the server slows")
		return
	}
	takes := max(time.Second, time.Duration(float64(p.Keys)/float64(p.rate)*float64(time.Second)))
	p.say("Pace", "at most %s keys/s, about %s; waits when the server slows", units.Count(int64(p.rate)), units.Duration(takes))
}

func (p *Plan) sayEffect() {
	m, used := p.manifest, usedMemory(p.servers.Source)
	switch {
	case m.Action == Expire:
		longest := m.TTL + time.Duration(float64(m.TTL)*m.Spread)
		p.say("Expect", "TTLs from %s to %s, and none made longer", units.Duration(m.TTL), units.Duration(longest))
		for _, node := range p.servers.Source.Nodes() {
			if info := node.Last().Info; strings.HasPrefix(info["maxmemory_policy"], "volatile") && nearlyFull(info) {
				p.warn("the server is full, so it may evict a key as soon as it has a TTL")
				break
			}
		}
	case !m.Copy:
		p.say("Expect", "memory %s -> about %s", units.Bytes(used), units.Bytes(max(0, used-p.Bytes)))
	}
}

func nearlyFull(info server.Info) bool {
	limit, _ := info.Count("maxmemory")
	headroom, limited := info.Headroom()
	return limited && headroom < limit/20
}
