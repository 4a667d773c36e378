package main

import (
	"cmp"
	"errors"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/targets"
)

// connectionFlags are redis-cli's, and a few of our own. Numbers are held as text because the
// flag parser would quote a bad one, and -p is easily taken to mean the password.
type connectionFlags struct {
	targets.Settings
	host, port, socket, uri, db string
	sentinel, master            string
	password                    string
	askPassword                 bool
}

func (f *connectionFlags) register(flags *pflag.FlagSet) {
	flags.StringVarP(&f.host, "host", "h", "", "server `host` (default 127.0.0.1)")
	flags.StringVarP(&f.port, "port", "p", "", "server `port` (default 6379)")
	flags.StringVarP(&f.socket, "socket", "s", "", "unix socket `path`")
	flags.StringVarP(&f.uri, "uri", "u", "", "server `URL`")
	flags.StringVarP(&f.db, "db", "n", "", "database `number` (default: reading covers all, a job db 0)")
	flags.StringVar(&f.User, "user", "", "ACL user `name`")
	flags.StringVarP(&f.password, "pass", "a", "", "`password`; REDISCLI_AUTH keeps it out of the process list")
	flags.BoolVar(&f.askPassword, "askpass", false, "ask for the password")
	flags.BoolVar(&f.TLS, "tls", false, "connect with TLS")
	flags.StringVar(&f.CACert, "cacert", "", "`file` of the CA that signed the server's certificate")
	flags.StringVar(&f.Cert, "cert", "", "client certificate `file`")
	flags.StringVar(&f.Key, "key", "", "`file` of the client certificate's private key")
	flags.StringVar(&f.SNI, "sni", "", "server `name` to ask for and verify")
	flags.BoolVar(&f.Insecure, "insecure", false, "do not verify the server's certificate")
	flags.StringVar(&f.sentinel, "sentinel", "", "Sentinel `addresses`, separated by commas")
	flags.StringVar(&f.master, "master", "", "the Sentinels' `name` for the primary")
	flags.BoolVar(&f.Node, "node", false, "work on this one node of a cluster, as through a port forward")
	flags.BoolVar(&f.ScanReplica, "scan-replica", false, "scan a replica instead of the primary")
	flags.BoolVar(&f.Touch, "touch", false, "read lengths even where that resets idle times")
	flags.BoolVar(&f.ReadOnly, "read-only", false, "make every write impossible")
}

// refuseEmpty keeps an unset shell variable from sending a job to the default server or database.
func refuseEmpty(flags *pflag.FlagSet) error {
	for _, name := range []string{"host", "port", "socket", "uri", "db", "sentinel", "master"} {
		if flag := flags.Lookup(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return errors.New("--" + name + " is empty")
		}
	}
	return nil
}

// namings counts the ways in which the TARGET argument and the flags name a server.
func (f *connectionFlags) namings(args []string) (ways int) {
	for _, way := range []string{strings.Join(args, ""), f.uri, f.socket, f.host + f.port, f.sentinel + f.master} {
		if way != "" {
			ways++
		}
	}
	return ways
}

// address returns the server that the TARGET argument or the flags name.
func (f *connectionFlags) address(args []string) (server.Target, error) {
	switch {
	case f.namings(args) > 1:
		return server.Target{}, errors.New("name the server once: with TARGET, -u, -s, -h and -p, or --sentinel")
	case len(args) > 0:
		return resolve(args[0])
	case f.uri != "":
		return server.ParseTarget(f.uri)
	case f.socket != "":
		return server.SocketTarget(f.socket)
	case f.sentinel+f.master != "":
		return targets.ThroughSentinel(f.sentinel, f.master)
	}
	addr, err := server.ParseAddress(net.JoinHostPort(strings.Trim(f.host, "[]"), cmp.Or(f.port, server.DefaultPort)), "")
	return server.Target{Network: "tcp", Addr: addr}, err
}

// apply lays the other flags and the environment over a target.
func (f *connectionFlags) apply(target *server.Target) error {
	db, err := f.database()
	if err != nil {
		return err
	}
	if db.Known {
		target.DB = db
	}
	target.Password = cmp.Or(server.Secret(f.password), target.Password, server.Secret(os.Getenv(passwordVariable)))
	target.SentinelPassword = server.Secret(os.Getenv(sentinelPasswordVariable))
	// Without a working folder the paths stay relative, and opening them says what is wrong.
	dir, _ := os.Getwd()
	return f.Apply(target, dir)
}

// database returns the database that -n names.
func (f *connectionFlags) database() (keyspace.Maybe[int], error) {
	if f.db == "" {
		return keyspace.Maybe[int]{}, nil
	}
	db, err := strconv.ParseUint(f.db, 10, 31)
	if err != nil {
		return keyspace.Maybe[int]{}, usagef("-n takes a database number")
	}
	return keyspace.Some(int(db)), nil
}
