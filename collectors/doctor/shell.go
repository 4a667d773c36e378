package doctor

import (
	"cmp"
	"fmt"
	"net"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// longestCommand is where a command is too long to copy from a screen.
const longestCommand = 1000

// shell writes command lines for a POSIX shell. They always name the server, since the default
// would be another one, and never hold a password.
type shell struct {
	// target is zero for a dump.
	target server.Target
}

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_@%+:,./-]+$`)

// commandLine quotes each word, which must be spelt already, so that the shell takes it as text.
func commandLine(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

func (s shell) login() (flags []string) {
	tls := s.target.TLS
	if tls.Enabled {
		flags = append(flags, "--tls")
	}
	if tls.Insecure {
		flags = append(flags, "--insecure")
	}
	// redis-cli wants --key even where the certificate's file holds the key.
	for _, flag := range [][2]string{
		{"--cacert", tls.CACert}, {"--cert", tls.Cert}, {"--key", cmp.Or(tls.Key, tls.Cert)}, {"--sni", tls.SNI}, {"--user", s.target.User},
	} {
		if flag[1] != "" {
			flags = append(flags, flag[0], keyspace.Spell(flag[1]))
		}
	}
	return flags
}

// redis returns the redis-cli line that runs a command on a node.
func (s shell) redis(addr string, command ...string) string {
	words := []string{"redis-cli", "-s", keyspace.Spell(addr)}
	if host, port, err := net.SplitHostPort(keyspace.Spell(addr)); err == nil && !filepath.IsAbs(addr) {
		words = []string{"redis-cli", "-h", host, "-p", port}
	}
	return commandLine(append(append(words, s.login()...), command...)...)
}

// configSet returns the lines that change settings on a node.
func (s shell) configSet(addr string, changes ...Setting) (lines []string) {
	for _, change := range changes {
		lines = append(lines, s.redis(addr, "config", "set", change.Name, change.Value))
	}
	return lines
}

// job returns the rdtop line that plans a job on a row's keys, or nothing where the flags
// would select more than the row holds.
func (s shell) job(action string, row keyspace.Row, flags ...string) []string {
	words := []string{"rdtop", action}
	switch t := s.target; {
	case t.Addr == "":
		words = append(words, "TARGET")
	case t.Name != "":
		words = append(words, keyspace.Spell(t.Name))
	case t.Master != "":
		words = append(append(words, "--sentinel", keyspace.Spell(t.Addr), "--master", keyspace.Spell(t.Master)), s.login()...)
	default:
		words = append(append(words, keyspace.Spell(t.Addr)), s.login()...)
	}
	if s.target.OneNode {
		words = append(words, "--node")
	}
	if row.DB != 0 || s.target.DB.Known {
		words = append(words, "-n", fmt.Sprint(row.DB))
	}
	switch selector := row.Selector(); {
	case selector == nil, len(selector.Groups) > 0 && len(selector.Groups[0].Without) > 0:
		return nil
	case row.Kind == keyspace.KeyRow:
		words = append(words, "--name", row.String())
	default:
		words = append(words, "--group", row.String())
	}
	if line := commandLine(append(words, flags...)...); len(line) <= longestCommand {
		return []string{line}
	}
	return nil
}
