// Package targets turns what the user wrote, on the command line or in the file of named
// targets, into a [server.Target].
package targets

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/rdtop/rdtop/collectors/server"
)

// Settings are the options that both a flag and a key in the file can give.
type Settings struct {
	User        string `toml:"user"`
	TLS         bool   `toml:"tls"`
	CACert      string `toml:"cacert"`
	Cert        string `toml:"cert"`
	Key         string `toml:"key"`
	SNI         string `toml:"sni"`
	Insecure    bool   `toml:"insecure"`
	Node        bool   `toml:"node"`
	ScanReplica bool   `toml:"scan_replica"`
	Touch       bool   `toml:"touch"`
	ReadOnly    bool   `toml:"read_only"`
}

// Apply lays the settings that are given over the target's own. Relative paths start at dir.
// Any TLS setting turns TLS on, so that a forgotten --tls never sends a password in the clear.
func (s Settings) Apply(target *server.Target, dir string) error {
	target.User = cmp.Or(s.User, target.User)
	target.OneNode = target.OneNode || s.Node
	target.ScanReplica = target.ScanReplica || s.ScanReplica
	target.MayTouch = target.MayTouch || s.Touch
	target.ReadOnly = target.ReadOnly || s.ReadOnly

	tls := &target.TLS
	tls.CACert = cmp.Or(within(dir, s.CACert), tls.CACert)
	tls.Cert = cmp.Or(within(dir, s.Cert), tls.Cert)
	tls.Key = cmp.Or(within(dir, s.Key), tls.Key)
	tls.SNI = cmp.Or(s.SNI, tls.SNI)
	tls.Insecure = tls.Insecure || s.Insecure
	tls.Enabled = s.TLS || *tls != server.TLS{}

	switch {
	case tls.Key != "" && tls.Cert == "":
		return errors.New("a client key needs its certificate: give cert as well")
	case target.OneNode && (target.ScanReplica || target.Master != ""):
		return errors.New("--node keeps to one address, so it cannot go with --scan-replica or --sentinel")
	}
	return nil
}

func within(dir, path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[1:])
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// ThroughSentinel returns the target for the primary that the Sentinels, separated by
// commas, know by a name.
func ThroughSentinel(sentinels, master string) (server.Target, error) {
	if sentinels == "" || master == "" {
		return server.Target{}, errors.New("sentinel and master go together: the Sentinel's address, and its name for the primary")
	}
	addrs := strings.Split(sentinels, ",")
	for i, addr := range addrs {
		var err error
		if addrs[i], err = server.ParseAddress(strings.TrimSpace(addr), server.SentinelPort); err != nil {
			return server.Target{}, err
		}
	}
	return server.Target{Network: "tcp", Addr: strings.Join(addrs, ","), Master: master}, nil
}
