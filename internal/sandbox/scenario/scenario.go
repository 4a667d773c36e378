// Package scenario stages incidents on private real servers, for the demo and the tests.
package scenario

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox"
)

// Scenario is an incident that can be staged.
type Scenario struct {
	Name string
	// Story says in a line what has gone wrong.
	Story string

	config []string
	// stage loads the data and starts the workloads that cause the trouble.
	stage func(ctx context.Context, incident *Incident) error
}

// All lists the scenarios. The first is the default.
var All = []Scenario{cloggedCache, fragmentation, bigKey, clientBuffers, queueBacklog}

// Names lists the names of the scenarios.
func Names() []string {
	names := make([]string, len(All))
	for i, s := range All {
		names[i] = s.Name
	}
	return names
}

// Find returns the scenario of that name.
func Find(name string) (Scenario, error) {
	at := slices.Index(Names(), name)
	if at < 0 {
		return Scenario{}, fmt.Errorf("there is no scenario %q: choose from %s", name, strings.Join(Names(), ", "))
	}
	return All[at], nil
}

// Incident is a running server with its workloads.
type Incident struct {
	*sandbox.Server

	stop      context.CancelFunc
	workloads sync.WaitGroup
}

// Start runs a server with a random password, and returns once it is in trouble. The workloads
// run until the context ends or the incident is closed.
func (s Scenario) Start(ctx context.Context) (*Incident, error) {
	process, err := sandbox.Start(ctx, sandbox.Options{Password: server.Secret(rand.Text()), Config: s.config})
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	incident := &Incident{Server: process, stop: stop}
	if err = s.stage(ctx, incident); err == nil {
		err = incident.openShop(ctx)
	}
	if err != nil {
		incident.Close()
		return nil, fmt.Errorf("staging %s: %w", s.Name, err)
	}
	return incident, nil
}

// Close ends the workloads and the server, and removes its folder.
func (i *Incident) Close() {
	i.stop()
	i.Server.Close()
	i.workloads.Wait()
}

// every runs a step of a workload at an interval. Like an application, it carries on after an error.
func (i *Incident) every(ctx context.Context, interval time.Duration, step func() error) {
	i.workloads.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				_ = step()
			case <-ctx.Done():
				return
			}
		}
	})
}
