package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rdtop/rdtop/internal/sandbox"
)

// TestMain puts rdtop on PATH, for scripts and for tests that run it with exec.Command.
func TestMain(m *testing.M) { testscript.Main(hearingHangUps{m}, map[string]func(){"rdtop": main}) }

// hearingHangUps lets the tests run under nohup: children inherit an ignored signal, but not a handled one.
type hearingHangUps struct{ *testing.M }

func (m hearingHangUps) Run() int {
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	return m.M.Run()
}

// TestScripts runs testdata/script/*.txtar. Besides testscript's own commands there are:
//
//	server NAME [CONFIG-LINE...]  start a server; $NAME is its address, $NAME_PORT and $NAME_DIR the rest
//	redis NAME COMMAND...         run a command on it; the reply is stdout
//	exits CODE PROGRAM ARG...     like exec, but require that exit code
//	capture NAME PATTERN          set $NAME to the pattern's first group in the last stdout
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "script"),
		Setup: func(env *testscript.Env) error {
			binary, err := sandbox.FindBinary()
			env.Setenv("RDTOP_SERVER", binary)
			env.Setenv("XDG_STATE_HOME", filepath.Join(env.WorkDir, "state"))
			env.Setenv("XDG_CONFIG_HOME", filepath.Join(env.WorkDir, "config"))
			env.Setenv("GORACE", "atexit_sleep_ms=0 "+os.Getenv("GORACE"))
			env.Values[scriptKey{}] = &script{t: t, servers: map[string]*sandbox.Server{}}
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"server": scriptServer, "redis": scriptRedis, "exits": scriptExits, "capture": scriptCapture,
		},
	})
}

type scriptKey struct{}

type script struct {
	t       *testing.T
	servers map[string]*sandbox.Server
}

func scriptServer(ts *testscript.TestScript, _ bool, args []string) {
	state, name := ts.Value(scriptKey{}).(*script), args[0]
	options := sandbox.Options{Config: args[1:]}
	s, err := sandbox.Start(state.t.Context(), options)
	ts.Check(err)
	ts.Defer(s.Close)
	state.servers[name] = s
	_, port, _ := strings.Cut(s.Addr, ":")
	ts.Setenv(name, s.Addr)
	ts.Setenv(name+"_PORT", port)
	ts.Setenv(name+"_DIR", s.Dir)
}

func scriptRedis(ts *testscript.TestScript, mustFail bool, args []string) {
	state := ts.Value(scriptKey{}).(*script)
	var words []any
	for _, word := range args[1:] {
		words = append(words, word)
	}
	reply, err := state.servers[args[0]].Client.Do(state.t.Context(), words...).Result()
	if failed := err != nil && !errors.Is(err, redis.Nil); failed != mustFail {
		ts.Fatalf("%s: got error %v", args[1], err)
	}
	fmt.Fprintln(ts.Stdout(), reply)
}

func scriptExits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exited, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exited.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func scriptCapture(ts *testscript.TestScript, _ bool, args []string) {
	match := regexp.MustCompile(args[1]).FindStringSubmatch(ts.ReadFile("stdout"))
	if match == nil {
		ts.Fatalf("no match for %s", args[1])
	}
	ts.Setenv(args[0], match[1])
}
