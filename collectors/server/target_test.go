package server_test

import (
	"encoding/json"
	"fmt"
	"net"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func TestParseTarget(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]server.Target{
		"cache":                       {Addr: "cache:6379"},
		" cache:7000\n":               {Addr: "cache:7000"},
		":7000":                       {Addr: "127.0.0.1:7000"},
		"::1":                         {Addr: "[::1]:6379"},
		"valkey://[::1]/":             {Addr: "[::1]:6379"},
		"VALKEYS://[::1]:7000/2":      {Addr: "[::1]:7000", DB: keyspace.Some(2), TLS: server.TLS{Enabled: true}},
		"redis://secret@cache":        {Addr: "cache:6379", Password: "secret"},
		"redis://me:p%40ss+@cache":    {Addr: "cache:6379", User: "me", Password: "p@ss+"},
		"redis://:a@b:c/d#e? %@cache": {Addr: "cache:6379", Password: "a@b:c/d#e? %"},
		"/run/redis.sock":             {Network: "unix", Addr: "/run/redis.sock"},
		"unix://:pw@/run/redis.sock":  {Network: "unix", Addr: "/run/redis.sock", Password: "pw"},
	} {
		if want.Network == "" {
			want.Network = "tcp"
		}
		if got, err := server.ParseTarget(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, error %v", text, got, err)
		}
	}
	for _, text := range []string{
		"http://:hunter2@cache", "redis://me:hunter2", "redis://cache/hunter2", "redis://cache?password=hunter2",
		"redis://:hunter2@cache:0", "cache:70000", "cache:6379:hunter2", "redis://cache/-1",
	} {
		if _, err := server.ParseTarget(text); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: error %v", text, err)
		}
	}
}

func TestTargetNeverShowsItsPassword(t *testing.T) {
	t.Parallel()
	target := server.Target{Addr: "cache:6379", Password: "hunter2", SentinelPassword: "hunter2"}
	stored, err := json.Marshal(target)
	if text := fmt.Sprintf("%s %v %+v %#v", stored, target, target, target); err != nil || strings.Contains(text, "hunter2") {
		t.Fatal(text, err)
	}
}

func TestUnixSocketAndIPv6(t *testing.T) {
	t.Parallel()
	// The dash lets the server start on a host without IPv6.
	s := testserver.Start(t, "unixsocket redis.sock", "bind 127.0.0.1 -::1")
	texts := []string{filepath.Join(s.Dir, "redis.sock")}
	if listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "[::1]:0"); err == nil {
		check(t, listener.Close())
		texts = append(texts, "redis://[::1]:"+s.Port())
	}
	for _, text := range texts {
		target, err := server.ParseTarget(text)
		check(t, err)
		if port := connectNode(t, target).Last().Info["tcp_port"]; port != s.Port() {
			t.Errorf("%s reached port %s", text, port)
		}
	}
}

func TestTLS(t *testing.T) {
	t.Parallel()
	_, target := testserver.StartTLS(t)
	stored, err := json.Marshal(target)
	check(t, err)
	var again server.Target
	check(t, json.Unmarshal(stored, &again))
	node := connectNode(t, again)
	check(t, do(t, node.DB(1), "set", "k", "v"))
	if connections := node.Last().Info["connected_clients"]; connections != "2" {
		t.Errorf("%s connections, with the test's own", connections)
	}

	for want, change := range map[string]func(*server.TLS){
		"":                  func(s *server.TLS) { s.CACert, s.SNI, s.Insecure = "", "", true },
		"unknown authority": func(s *server.TLS) { s.CACert = "" },
		"not other.test":    func(s *server.TLS) { s.SNI = "other.test" },
		"certificate":       func(s *server.TLS) { s.Cert, s.Key = "", "" },
		"no PEM":            func(s *server.TLS) { s.CACert = s.Key },
		"--tls":             func(s *server.TLS) { *s = server.TLS{} },
	} {
		changed := target
		change(&changed.TLS)
		topology, err := server.Connect(t.Context(), changed)
		if err == nil {
			topology.Close()
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
