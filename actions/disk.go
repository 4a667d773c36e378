package actions

import (
	"context"
	"fmt"
	"net"
	"net/netip"

	"golang.org/x/sys/unix"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/units"
)

const (
	// The reserve is a twentieth of the disk, up to this, plus room for local servers to save.
	maxBaseReserve = 256 << 20
	// recordOverhead is a saved value's framing and verdict.
	recordOverhead = 64
)

// diskSpace returns the free and total bytes of the disk that holds path.
func diskSpace(path string) (free, total int64, err error) {
	var stat unix.Statfs_t
	if err := unix.Statfs(path, &stat); err != nil {
		return 0, 0, fmt.Errorf("measuring free space in %s: %w", path, err)
	}
	return int64(stat.Bavail) * int64(stat.Bsize), int64(stat.Blocks) * int64(stat.Bsize), nil //nolint:unconvert // Bsize differs by system
}

// describeUndo says what the undo log needs, and refuses the plan if the disk lacks it.
func (p *Plan) describeUndo(ctx context.Context, nameBytes int64) error {
	m := p.manifest
	switch {
	case m.Copy && !m.Replace:
		return nil
	case m.NoUndo:
		p.lines = append(p.lines, Line{Label: "Undo", Text: "none: values are not saved, and this cannot be undone", Warning: true})
		return nil
	}
	free, total, err := p.store.diskSpace(string(p.folder))
	if err != nil {
		return err
	}
	p.reserve = min(total/20, maxBaseReserve) + p.dumpRoom(ctx, p.servers.Source)
	if p.servers.Destination != nil {
		p.reserve += p.dumpRoom(ctx, p.servers.Destination)
	}
	needed := p.Bytes + nameBytes + p.Keys*recordOverhead
	if needed > free-p.reserve {
		return fmt.Errorf("the undo log needs about %s, but %s has %s free and %s must stay so: "+
			"set XDG_STATE_HOME to a larger disk, select fewer keys, or pass --no-undo",
			units.Bytes(needed), p.store.dir, units.Bytes(free), units.Bytes(p.reserve))
	}
	p.say("Undo", "values are saved first: about %s, %s free on this disk", units.Bytes(needed), units.Bytes(free))
	return nil
}

// dumpRoom returns the space that servers which may share our disk need for a dump. A server
// that cannot save refuses writes.
func (p *Plan) dumpRoom(ctx context.Context, topology *server.Topology) (room int64) {
	for _, node := range topology.Nodes() {
		var ours, theirs unix.Stat_t
		elsewhere := unix.Stat(string(p.folder), &ours) == nil && unix.Stat(setting(ctx, node, "dir"), &theirs) == nil && ours.Dev != theirs.Dev
		if !elsewhere && (topology.Target.Network == "unix" || isLocal(ctx, node.Addr)) {
			used, _ := node.Last().Info.Count("used_memory")
			room += used
		}
	}
	return room
}

// isLocal reports whether the address is one of this machine's.
func isLocal(ctx context.Context, addr string) bool {
	host, _, _ := net.SplitHostPort(addr)
	addresses, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	own, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		for _, network := range own {
			if prefix, _ := netip.ParsePrefix(network.String()); address.IsLoopback() || prefix.Addr() == address.Unmap() {
				return true
			}
		}
	}
	return false
}

// checkDisk fails if saving that many more bytes would eat into the reserve.
func (r *run) checkDisk(bytes int64) error {
	free, _, err := r.store.diskSpace(string(r.folder))
	if err == nil && free-bytes < r.reserve {
		return fmt.Errorf("the disk is down to %s, and %s must stay free: make room, then resume", units.Bytes(free), units.Bytes(r.reserve))
	}
	return err
}
