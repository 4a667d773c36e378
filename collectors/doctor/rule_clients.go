package doctor

import (
	"fmt"
	"math"
	"slices"

	"github.com/rdtop/rdtop/internal/units"
)

const (
	allClientsShare = 0.2
	oneClientShare  = 0.1
	scriptsShare    = 0.1
	manyScripts     = 2000
	// cappedScripts is a little over the 500 EVAL scripts that newer servers keep.
	cappedScripts    = 550
	connectionsShare = 0.8
)

func clientBuffers(e *evidence, n *node) *Finding {
	budget, of := n.budget()
	held := n.Sample.Memory.Clients.Value
	clients := slices.DeleteFunc(slices.Clone(first(n.clients, 100)), func(c Client) bool { return c.Replication })
	f := &Finding{
		Severity: Warning.raisedIf(n.evicting() || n.rates.OOMErrors.Value > 0),
		Remedy:   "Close the connection, and fix the code that sends or asks for more than it reads.",
		View:     ClientsView, Clients: first(clients, listed),
	}
	switch {
	case len(clients) > 0 && share(clients[0].Bytes, budget) >= oneClientShare:
		top := clients[0]
		f.Summary = fmt.Sprintf("Client %s holds %s in its buffers, %s of %s.", top, units.Bytes(top.Bytes), percent(top.Bytes, budget), of)
		f.Fix, f.Commands = top.Kill(), []string{e.shell.redis(n.Addr, "client", "kill", "id", fmt.Sprint(top.ID))}
	case share(held, budget) >= allClientsShare:
		f.Summary = fmt.Sprintf("Clients hold %s in their buffers, %s of %s.", units.Bytes(held), percent(held, budget), of)
		f.Remedy = "Use fewer connections and shorter pipelines, and close those that hold most."
	case share(n.Sample.PeakClient, budget) >= oneClientShare && len(n.Sample.Replication.Replicas) == 0:
		// The client has read its replies or gone, and only INFO remembers it.
		f.Severity, f.Clients = Note.raisedIf(n.evicting()), nil
		f.Summary = fmt.Sprintf("A client held %s of replies a moment ago, %s of %s.", units.Bytes(n.Sample.PeakClient), percent(n.Sample.PeakClient, budget), of)
		f.Remedy = "Look in the slow log for a command with a large reply, and read such values in parts."
	default:
		return nil
	}
	for _, c := range f.Clients {
		f.note("%s: %s of replies unread, %s of commands waiting, last command %s", c, units.Bytes(c.Output), units.Bytes(c.Input), c.Command)
	}
	f.note("%s hold %s in all", counted(n.Sample.Clients.Value, "client"), units.Bytes(held))
	f.notePressure(n)
	if n.config["maxmemory-clients"] == "0" && n.Sample.Memory.Limited() {
		f.Remedy += " With maxmemory-clients, the server drops such a client and not the keys."
		f.Commands = append(f.Commands, e.shell.configSet(n.Addr, Setting{"maxmemory-clients", "10%"})...)
	}
	return f
}

func scriptCache(e *evidence, n *node) *Finding {
	s := n.Sample
	budget, of := n.budget()
	held, count := s.Memory.Scripts.Value+s.Memory.ScriptEngine.Value, s.CachedScripts.Value
	added := count - n.window[0].CachedScripts.Value
	f := &Finding{
		Severity: Warning,
		Remedy: "The application puts values into the text of its scripts: pass them as KEYS and ARGV. " +
			"SCRIPT FLUSH frees the cache, but a client that uses EVALSHA must then load its scripts again.",
		Commands: []string{e.shell.redis(n.Addr, "script", "flush", "async")},
	}
	switch {
	case count == 0, s.CapsScripts && count <= cappedScripts && share(held, budget) < 2*scriptsShare:
		return nil
	case share(held, budget) >= scriptsShare:
		f.Severity = Warning.raisedIf(n.evicting() || n.rates.OOMErrors.Value > 0)
		f.Summary = fmt.Sprintf("Cached Lua scripts hold %s, %s of %s.", units.Bytes(held), percent(held, budget), of)
	case count >= manyScripts && added > 0:
		f.Summary = fmt.Sprintf("The server caches %s Lua scripts, and their number keeps growing.", units.Count(count))
	default:
		return nil
	}
	f.note("%s in %s, the interpreter's heap included", units.Bytes(held), counted(count, "script"))
	if added > 0 {
		f.note("%s more in %s", units.Count(added), units.Duration(n.rates.Window))
	}
	f.notePressure(n)
	return f
}

func connections(_ *evidence, n *node) *Finding {
	open, allowed := n.Sample.Clients.Value, n.Sample.MaxClients.Value
	f := &Finding{Severity: Warning, View: HostsView}
	switch {
	case n.rates.Rejections.Value > 0:
		f.Severity, f.Summary = Critical, fmt.Sprintf("The server turns away connections, %s: it is at maxclients.", perSecond(n.rates.Rejections))
	case allowed > 0 && share(open, allowed) >= connectionsShare:
		f.Summary = fmt.Sprintf("Clients take %s of the %s connections that the server allows.", percent(open, allowed), units.Count(allowed))
	default:
		return nil
	}
	f.note("%s open, maxclients %s", counted(open, "connection"), units.Count(allowed))
	for _, host := range first(n.hosts, listed) {
		f.note("%s: %s, %d idle for a minute or more", Client{Addr: host.Addr, Name: host.Name}, counted(int64(host.Connections), "connection"), host.Idle)
	}
	f.Remedy = "Look for a pool that is too large or that leaks."
	if n.rates.Commands.Known {
		// Little's law, with a round trip of a millisecond and room for bursts of four times the mean.
		needed := max(1, int64(math.Ceil(4*n.rates.Commands.Value/1000)))
		f.Remedy += fmt.Sprintf(" Commands arrive at %s; at 1 ms each, %s over all hosts would carry four times that, besides those that block or subscribe.",
			perSecond(n.rates.Commands), counted(needed, "connection"))
	}
	return f
}
