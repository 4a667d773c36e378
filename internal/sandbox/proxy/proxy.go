// Package proxy puts toxiproxy between rdtop and a sandbox server, to add delay and to cut
// connections. It is for tests and the benchmark: the product must not import it.
package proxy

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"
)

// Proxy forwards a loopback port to a server.
type Proxy struct {
	Addr  string
	inner *toxiproxy.Proxy
}

// Start listens on a free port.
func Start(upstream string) (*Proxy, error) {
	api := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	inner := toxiproxy.NewProxy(api, "sandbox", "127.0.0.1:0", upstream)
	if err := inner.Start(); err != nil {
		return nil, err
	}
	return &Proxy{Addr: inner.Listen, inner: inner}, nil
}

// Delay adds to each round trip, in whole milliseconds.
func (p *Proxy) Delay(roundTrip time.Duration) error {
	return p.addToReplies("latency", "latency", roundTrip.Milliseconds())
}

// LoseReplies lets commands reach the server, and drops what it answers.
func (p *Proxy) LoseReplies() error { return p.addToReplies("timeout", "timeout", 0) }

// CutAfter closes each connection once the server has sent that many more bytes on it.
func (p *Proxy) CutAfter(bytes int64) error { return p.addToReplies("limit_data", "bytes", bytes) }

func (p *Proxy) addToReplies(toxic, attribute string, value int64) error {
	_, err := p.inner.Toxics.AddToxicJson(strings.NewReader(
		fmt.Sprintf(`{"type": %q, "stream": "downstream", "attributes": {%q: %d}}`, toxic, attribute, value)))
	return err
}

// Heal removes every delay and fault. Connections that lost replies are closed.
func (p *Proxy) Heal() { p.inner.Toxics.ResetToxics(context.Background()) }

// Close cuts every connection, and refuses new ones.
func (p *Proxy) Close() { p.inner.Stop() }

// Reopen takes connections again after Close, at the same address.
func (p *Proxy) Reopen() error { return p.inner.Start() }
