package targets_test

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/targets"
)

func save(t *testing.T, dir, content string) string {
	t.Helper()
	path := filepath.Join(dir, "targets.toml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheManualsExampleHoweverItIsSaved(t *testing.T) {
	t.Setenv("PROD_CACHE_PASSWORD", "secret")
	page, err := os.ReadFile("../../docs/connecting.md")
	if err != nil {
		t.Fatal(err)
	}
	example, dir := string(regexp.MustCompile("(?s)```toml\n(.*?)```").FindSubmatch(page)[1]), t.TempDir()
	wanted := []server.Target{{
		Name: "prod-cache", Network: "tcp", Addr: "cache-3:6380", User: "rdtop", Password: "secret",
		TLS: server.TLS{Enabled: true, CACert: filepath.Join(dir, "prod-ca.pem")}, Protected: []keyspace.Name{"lock:", "queue:"},
	}, {
		Name: "sessions", Network: "tcp", Addr: "sentinel-1:26379,sentinel-2:26379", Master: "sessions", ReadOnly: true,
	}}
	t.Setenv("HOME", dir)
	byHand := strings.NewReplacer("version = 1", "", "'lock:'", "'lock:*'", "'prod-ca", "'~/prod-ca").Replace(example)
	for _, content := range []string{example, "\ufeff" + strings.ReplaceAll(example, "\n", "\r\n\r\n"), byHand} {
		for _, want := range wanted {
			if got, found, err := targets.Lookup(save(t, dir, content), want.Name); !found || !reflect.DeepEqual(got, want) {
				t.Errorf("got %#v, error %v", got, err)
			}
		}
	}
}

func TestMistakesAreNamedWithoutThePassword(t *testing.T) {
	t.Parallel()
	const start = "[targets.prod]\nurl = 'cache:6379'\n"
	for content, want := range map[string]string{
		start + "readonly = true":                          "unknown key targets.prod.readonly",
		start + "read_only = 'yes'":                        "read_only",
		start + "password = hunter2":                       "line 3",
		start + "password = \"hunter2\\q\"":                "line 3",
		start + "protected = ['']":                         "empty protected prefix",
		start + "sentinel = 'other'":                       "either url",
		start + "protected = ['*:lock']":                   "is a glob or a group",
		start + "protected = ['user:<n>']":                 "is a glob or a group",
		start + "db = -1":                                  "db must be",
		start + "key = 'client.key'":                       "needs its certificate",
		"version = 2\n" + start:                            "version 1, not 2",
		"[targets.'a.b']\nurl = 'cache:6379'":              "letters, digits",
		"[targets.prod]\nurl = 'redis://:hunter2@cache:x'": "port",
	} {
		path := save(t, t.TempDir(), content)
		if _, _, err := targets.Lookup(path, "prod"); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q: want %q, got %v", content, want, err)
		}
		if _, found, err := targets.Lookup(path, "cache:6379"); found || err != nil {
			t.Errorf("%q got in the way of an address: %v", content, err)
		}
	}
}
