package server

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
)

// TLS says how to secure connections. The paths are absolute, so that a stored target works
// from any folder.
type TLS struct {
	Enabled bool `json:"enabled"`
	// CACert replaces the system's authorities.
	CACert string `json:"cacert,omitempty"`
	Cert   string `json:"cert,omitempty"`
	// Key may be left out if Cert holds it too.
	Key string `json:"key,omitempty"`
	// SNI is the name to ask for and to verify, instead of each node's host.
	SNI      string `json:"sni,omitempty"`
	Insecure bool   `json:"insecure,omitempty"`
}

// config returns the settings for a connection to host.
func (t TLS) config(host string) (*tls.Config, error) {
	config := &tls.Config{ServerName: cmp.Or(t.SNI, host), InsecureSkipVerify: t.Insecure}
	if t.CACert != "" {
		authorities, err := os.ReadFile(t.CACert)
		if err != nil {
			return nil, fmt.Errorf("reading the CA certificate: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("%s holds no PEM certificate", t.CACert)
		}
	}
	if t.Cert != "" {
		pair, err := tls.LoadX509KeyPair(t.Cert, cmp.Or(t.Key, t.Cert))
		if err != nil {
			return nil, fmt.Errorf("reading the client certificate: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
