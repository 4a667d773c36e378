// Package sandbox runs private real servers and workloads on loopback, for the demo, the
// tests and the benchmark.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/server"
)

const startTimeout = 60 * time.Second

// Options say how to start a server.
type Options struct {
	// Binary defaults to what [FindBinary] finds.
	Binary   string
	Password server.Secret
	// Config holds lines of redis.conf, such as "maxmemory 32mb".
	Config []string

	sentinel bool
}

// Server is a server process that this program started, with a folder of its own.
type Server struct {
	Addr string
	Dir  string
	// Client is a plain client on db 0, for setting up data and checking it.
	Client *redis.Client

	options Options
	process *exec.Cmd
	exited  chan struct{}
}

// FindBinary returns $RDTOP_SERVER, or else redis-server or valkey-server from PATH.
func FindBinary() (string, error) {
	for _, name := range []string{os.Getenv("RDTOP_SERVER"), "redis-server", "valkey-server"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no redis-server or valkey-server on PATH: install one, or set RDTOP_SERVER to its path")
}

// FreePort returns a loopback port that nothing listens on.
func FreePort(ctx context.Context) (int, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// Start runs a server on a free port, and returns once it answers.
func Start(ctx context.Context, options Options) (s *Server, err error) {
	if options.Binary == "" {
		if options.Binary, err = FindBinary(); err != nil {
			return nil, err
		}
	}
	// Another process can take the port between finding it free and binding it, and a cluster
	// node also needs the port 10,000 above.
	for range 12 {
		if s, err = startOnFreePort(ctx, options); err == nil {
			break
		}
	}
	return s, err
}

func startOnFreePort(ctx context.Context, options Options) (*Server, error) {
	port, err := FreePort(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "rdtop-sandbox-")
	if err != nil {
		return nil, err
	}
	s := &Server{Addr: "127.0.0.1:" + strconv.Itoa(port), Dir: dir, options: options}
	s.Client = redis.NewClient(&redis.Options{
		Addr: s.Addr, Password: string(options.Password), Protocol: 2, DisableIdentity: true, ReadTimeout: startTimeout,
	})
	config := []string{"bind 127.0.0.1", "port " + strconv.Itoa(port), `save ""`, "dir " + strconv.Quote(dir), "logfile log"}
	if options.Password != "" {
		config = append(config, "requirepass "+strconv.Quote(string(options.Password)))
	}
	config = append(config, options.Config...)
	if err = os.WriteFile(filepath.Join(dir, "redis.conf"), []byte(strings.Join(config, "\n")+"\n"), 0o600); err == nil {
		err = s.Restart(ctx)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Restart kills the process, if it runs, and starts it again with the same address and folder.
func (s *Server) Restart(ctx context.Context) error {
	s.Kill()
	var output strings.Builder
	args := []string{filepath.Join(s.Dir, "redis.conf")}
	if s.options.sentinel {
		args = append(args, "--sentinel")
	}
	process := exec.CommandContext(context.WithoutCancel(ctx), s.options.Binary, args...)
	process.Stderr, process.SysProcAttr, process.WaitDelay = &output, childAttributes(), time.Second
	if err := process.Start(); err != nil {
		return err
	}
	exited := make(chan struct{})
	s.process, s.exited = process, exited
	go func() {
		_ = process.Wait()
		close(exited)
	}()

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for !s.ready(ctx) {
		select {
		case <-exited:
			log, _ := os.ReadFile(filepath.Join(s.Dir, "log"))
			return fmt.Errorf("%s did not start: %s%s", s.options.Binary, output.String(), log)
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w", s.options.Binary, ctx.Err())
		case <-time.After(5 * time.Millisecond):
		}
	}
	return nil
}

// ready checks the process id, so that a stranger on the same port is never taken for ours.
func (s *Server) ready(ctx context.Context) bool {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.Addr)
	if err != nil {
		return false
	}
	_ = conn.Close()
	info := s.Info(ctx)
	return info["process_id"] == strconv.Itoa(s.process.Process.Pid) && info["loading"] != "1"
}

// Signal sends a signal to the server's process.
func (s *Server) Signal(signal os.Signal) error { return s.process.Process.Signal(signal) }

// Kill ends the process at once, as a crash would.
func (s *Server) Kill() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		<-s.exited
	}
}

// Close ends the process and removes its folder.
func (s *Server) Close() {
	s.Kill()
	_ = s.Client.Close()
	_ = os.RemoveAll(s.Dir)
}

// Target returns what rdtop needs to reach the server.
func (s *Server) Target() server.Target {
	return server.Target{Network: "tcp", Addr: s.Addr, Password: s.options.Password}
}
