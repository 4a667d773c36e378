package scan_test

import (
	"context"
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/scan"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// asUser creates a user with the ACL rules. Those that the server's version lacks are left out.
func asUser(t *testing.T, s *sandbox.Server, rules string) server.Target {
	t.Helper()
	testserver.Do(t, s, "acl", "setuser", "limited", "reset", "on", ">secret")
	for rule := range strings.FieldsSeq(rules) {
		if rule != "+pexpiretime" && rule != "+client|no-touch" {
			testserver.Do(t, s, "acl", "setuser", "limited", rule)
		}
		s.Client.Do(t.Context(), "acl", "setuser", "limited", rule)
	}
	target := s.Target()
	target.User, target.Password = "limited", "secret"
	return target
}

func errorReplies(t *testing.T, s *sandbox.Server) int64 {
	t.Helper()
	count, _ := s.Info(t.Context()).Count("total_error_replies")
	return count
}

func TestDocumentedReadingACLIsEnough(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/connecting.md")
	check(t, err)
	var rules []string
	for _, line := range regexp.MustCompile(`(?m)^ACL SETUSER rdtop (?:on >\S+ )?(.*)$`).FindAllSubmatch(page, -1) {
		rules = append(rules, string(line[1]))
	}
	s := startWithKeys(t, 100)
	testserver.Do(t, s, "move", "key:0", 1)

	smallest := stream(t, scanner(t, asUser(t, s, rules[0])), keyspace.Query{})
	if smallest.wantExactly(t, 100); smallest.Modelled || !smallest.record("key:1").Idle.Known {
		t.Errorf("record %+v, progress %+v", smallest.record("key:1"), smallest.Progress)
	}

	live := scanner(t, asUser(t, s, strings.Join(rules, " ")))
	for _, command := range [][]any{{"hset", "h", "f", "v"}, {"rpush", "l", "v"}, {"sadd", "s", "v"}, {"zadd", "z", 1, "v"}, {"xadd", "x", "*", "f", "v"}, {"set", "t", "v"}} {
		testserver.Do(t, s, command...)
		found, err := live.Inspect(t.Context(), keyspace.Key{Name: keyspace.Name(command[1].(string))})
		if err != nil || len(found.Preview) != 1 || found.Elements.Value != 1 {
			t.Errorf("%v: %+v, error %v", command, found, err)
		}
	}
}

func TestDeniedCommandsAreTriedOnce(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"memory", "object", "config", "client", "type", "strlen"} {
		for how, lock := range map[string]func(*testing.T) (*sandbox.Server, server.Target){
			"denied": func(t *testing.T) (*sandbox.Server, server.Target) {
				s := startWithKeys(t, 3000)
				return s, asUser(t, s, "~* +@all -"+command)
			},
			"renamed": func(t *testing.T) (*sandbox.Server, server.Target) {
				s := startWithKeys(t, 3000, "rename-command "+command+` ""`)
				return s, s.Target()
			},
		} {
			t.Run(command+" "+how, func(t *testing.T) {
				t.Parallel()
				s, target := lock(t)
				target.MayTouch = true
				before := errorReplies(t, s)
				got := stream(t, scanner(t, target), keyspace.Query{})
				got.wantExactly(t, 3000)
				if got.record("key:0").Bytes == 0 || got.Modelled != (command == "memory") {
					t.Errorf("record %+v, progress %+v", got.record("key:0"), got.Progress)
				}
				if named := got.noted(strings.ToUpper(command)); !named && command != "config" && command != "client" {
					t.Errorf("the permission is not named: %q", got.Notes)
				}
				if errors := errorReplies(t, s) - before; errors > 6 {
					t.Errorf("%d error replies", errors)
				}
			})
		}
	}
}

func TestSizesWithoutMemoryComeFromLengths(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	testserver.Do(t, s, "set", "large", strings.Repeat("v", 100_000))
	bySize := keyspace.Query{Selector: &keyspace.Selector{Conditions: keyspace.Conditions{MinSize: 50_000}}}
	target := asUser(t, s, "~* +@all -memory -client")
	if got := stream(t, scanner(t, target), bySize); got.err == nil || calls(t, s, "strlen") != 0 {
		t.Errorf("keys were touched, or selected by a guess: %v", got.err)
	}
	target.MayTouch = true
	got := stream(t, scanner(t, target), bySize)
	if got.wantExactly(t, 1); got.record("large").Bytes < 100_000 || got.record("large").Bytes > 130_000 {
		t.Errorf("100,000 bytes estimated as %d", got.record("large").Bytes)
	}
}

func TestKeyPatternsLeaveOutWhatIsDenied(t *testing.T) {
	t.Parallel()
	s := startWithKeys(t, 5000)
	check(t, s.Load(t.Context(), 1000, numbered("mine:")))
	for rules, allowedErrors := range map[string]int64{"~mine:* +@all": 8, "~mine:* +@all -acl": 200} {
		target := asUser(t, s, rules)
		before := errorReplies(t, s)
		got := stream(t, scanner(t, target), keyspace.Query{})
		wantPartial(t, got, "5000 keys were left out")
		if errors := errorReplies(t, s) - before; got.emitted != 1000 || errors > allowedErrors {
			t.Errorf("%s: %d keys and %d error replies", rules, got.emitted, errors)
		}
		mine := &keyspace.Selector{Prefixes: []keyspace.Name{"mine:"}}
		stream(t, scanner(t, target), keyspace.Query{Selector: mine}).wantExactly(t, 1000)
	}
}

func TestMeasureTellsGoneFromDenied(t *testing.T) {
	t.Parallel()
	s := startWithKeys(t, 2)
	expiry := time.Now().Add(time.Hour).UnixMilli()
	testserver.Do(t, s, "pexpireat", "key:1", expiry)
	node := testserver.Connect(t, asUser(t, s, "~key:* +@all")).Nodes()[0]

	records, refused, err := scan.Measure(t.Context(), node.DB(0), []keyspace.Name{"key:gone", "theirs", "key:1"}, keyspace.Query{EveryType: true, Selector: &keyspace.Selector{Conditions: keyspace.Conditions{Idle: 1}}})
	if err != nil || len(records) != 1 || len(refused) != 1 || !server.IsKeyDenied(refused["theirs"]) {
		t.Fatalf("records %+v, refused %v, error %v", records, refused, err)
	}
	r := records[0]
	if r.Name != "key:1" || r.Type != keyspace.String || r.Bytes == 0 || !r.Idle.Known || r.ExpiresAt < expiry || node.Can.ExpireTime && r.ExpiresAt != expiry {
		t.Errorf("%+v, want expiry %d", r, expiry)
	}
}

func TestIdleTrust(t *testing.T) {
	t.Parallel()
	saving := startWithKeys(t, 100, "rdb-key-save-delay 1000000")
	testserver.Do(t, saving, "bgsave")
	t.Cleanup(func() { saving.Client.ShutdownNoSave(context.WithoutCancel(t.Context())) })
	for why, s := range map[string]*sandbox.Server{
		"":            testserver.Start(t, "maxmemory-policy volatile-lru"),
		"frequencies": testserver.Start(t, "maxmemory-policy allkeys-lfu"),
		"OBJECT":      testserver.Start(t, `rename-command object ""`),
		"saves":       saving,
	} {
		err := scan.IdleTrust(t.Context(), testserver.Connect(t, s.Target()).Nodes()[0])
		if errors.Is(err, scan.ErrIdleUntrusted) != (why != "") || err != nil && !strings.Contains(err.Error(), why) {
			t.Errorf("want %q, got %v", why, err)
		}
	}
}
