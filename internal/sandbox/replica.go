package sandbox

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/rdtop/rdtop/collectors/server"
)

// SentinelMaster is the name under which [Server.StartSentinel] monitors its primary.
const SentinelMaster = "main"

// syncAtOnce spares a replica the seconds that a primary waits for others to join a sync.
var syncAtOnce = []string{"repl-diskless-sync no", "repl-diskless-sync-delay 0"}

// StartReplica runs a replica of the server, and returns once it is in step.
func (s *Server) StartReplica(ctx context.Context) (*Server, error) {
	if err := s.Client.ConfigSet(ctx, "repl-diskless-sync", "no").Err(); err != nil {
		return nil, err
	}
	options := s.options
	options.Config = slices.Concat(options.Config, syncAtOnce,
		[]string{"replicaof 127.0.0.1 " + s.Port(), "masterauth " + strconv.Quote(string(options.Password))})
	replica, err := Start(ctx, options)
	if err != nil {
		return nil, err
	}
	if err := await(ctx, "the replica's sync", func() bool { return replica.inStep(ctx) }); err != nil {
		replica.Close()
		return nil, err
	}
	return replica, nil
}

func (s *Server) inStep(ctx context.Context) bool { return s.Info(ctx)["master_link_status"] == "up" }

// StartSentinel runs a Sentinel that monitors the server, and returns once it knows the
// server's replicas. It has no password, and fails over when told to.
func (s *Server) StartSentinel(ctx context.Context) (*Server, error) {
	config := []string{"sentinel monitor " + SentinelMaster + " 127.0.0.1 " + s.Port() + " 1"}
	if s.options.Password != "" {
		config = append(config, "sentinel auth-pass "+SentinelMaster+" "+strconv.Quote(string(s.options.Password)))
	}
	sentinel, err := Start(ctx, Options{Binary: s.options.Binary, Config: config, sentinel: true})
	if err != nil {
		return nil, err
	}
	replicas := s.Info(ctx)["connected_slaves"]
	if err := await(ctx, "the Sentinel", func() bool { return sentinel.Info(ctx).Nested("master0")["slaves"] == replicas }); err != nil {
		sentinel.Close()
		return nil, err
	}
	return sentinel, nil
}

// Port returns the port of the server's address.
func (s *Server) Port() string {
	_, port, _ := net.SplitHostPort(s.Addr)
	return port
}

// Info returns the server's INFO, which is empty if it does not answer.
func (s *Server) Info(ctx context.Context) server.Info {
	return server.ParseInfo(s.Client.Info(ctx).Val())
}

func await(ctx context.Context, what string, done func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for !done() {
		if err := server.Sleep(ctx, 20*time.Millisecond); err != nil {
			return fmt.Errorf("waiting for %s: %w", what, err)
		}
	}
	return nil
}
