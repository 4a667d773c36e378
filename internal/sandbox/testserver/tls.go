package testserver

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/sandbox"
)

// StartTLS runs a server that also has a TLS port.
func StartTLS(tb testing.TB) (*sandbox.Server, server.Target) {
	tb.Helper()
	s := Start(tb)
	return s, AddTLS(tb, s)[0]
}

// AddTLS gives each server a TLS port, with a private CA, that wants a client certificate.
// The servers' own certificate holds a name and no address, so the targets have SNI.
func AddTLS(tb testing.TB, servers ...*sandbox.Server) (targets []server.Target) {
	tb.Helper()
	dir := tb.TempDir()
	write := func(name, kind string, der []byte, err error) string {
		Check(tb, err)
		path := filepath.Join(dir, name)
		Check(tb, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	Check(tb, err)
	settings := server.TLS{Enabled: true, SNI: "cache.test"}
	from, until := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test CA"}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	leaf := &x509.Certificate{Subject: pkix.Name{CommonName: settings.SNI}, NotBefore: from, NotAfter: until, DNSNames: []string{settings.SNI}}
	der, err := x509.CreateCertificate(rand.Reader, authority, authority, key.Public(), key)
	settings.CACert = write("ca.pem", "CERTIFICATE", der, err)
	der, err = x509.CreateCertificate(rand.Reader, leaf, authority, key.Public(), key)
	settings.Cert = write("cert.pem", "CERTIFICATE", der, err)
	der, err = x509.MarshalECPrivateKey(key)
	settings.Key = write("key.pem", "EC PRIVATE KEY", der, err)

	for _, s := range servers {
		Do(tb, s, "config", "set", "tls-ca-cert-file", settings.CACert)
		Do(tb, s, "config", "set", "tls-cert-file", settings.Cert)
		Do(tb, s, "config", "set", "tls-key-file", settings.Key)
		var port int
		Await(tb, "a free TLS port", func() bool {
			port, err = sandbox.FreePort(tb.Context())
			Check(tb, err)
			return s.Client.ConfigSet(tb.Context(), "tls-port", strconv.Itoa(port)).Err() == nil
		})
		targets = append(targets, server.Target{Network: "tcp", Addr: "127.0.0.1:" + strconv.Itoa(port), TLS: settings})
	}
	return targets
}
