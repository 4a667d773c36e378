package server

import "time"

// OnTheBrink reports whether rdtop could cause the node's first evictions, and so should use
// few commands: from Redis 7 on, a server allocates 24 KB of statistics for each that is new
// to it. It holds for a minute, so that one eviction does not lift the restraint.
func (n *Node) OnTheBrink() bool { return n.brink.Load().youngerThan(time.Minute) }

func (i Info) onTheBrink() bool {
	const little = 1 << 20
	headroom, limited := i.Headroom()
	yetToEvict := i["evicted_keys"] == "0" && i["maxmemory_policy"] != "noeviction"
	return limited && 0 < headroom && headroom < little && yetToEvict && i.AtLeast("redis_version", 7, 0)
}

// WhyNoLengths says why lengths should not be read in bulk, or nothing if they may be.
func (n *Node) WhyNoLengths() string {
	switch {
	case n.target.MayTouch:
	case !n.Can.NoTouch:
		return "without CLIENT NO-TOUCH, reading lengths resets idle times (--touch accepts that)"
	case n.Can.Memory && n.OnTheBrink():
		return "with under 1 MB free, reading lengths could make the server evict (--touch accepts that)"
	}
	return ""
}

// MayAskLengths reports whether there is no [Node.WhyNoLengths].
func (n *Node) MayAskLengths() bool { return n.WhyNoLengths() == "" }
