package value_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/value"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

const budget = 4096

// growers add element i, with the text v, to the key k.
var growers = map[keyspace.Type]string{
	keyspace.String:    `redis.call('append', k, v)`,
	keyspace.List:      `redis.call('rpush', k, v)`,
	keyspace.Set:       `redis.call('sadd', k, i .. v)`,
	keyspace.SortedSet: `redis.call('zadd', k, i, i .. v)`,
	keyspace.Hash:      `redis.call('hset', k, i, v)`,
	keyspace.Stream:    `redis.call('xadd', k, i .. '-0', 'f', v)`,
}

// grow adds elements first to last to the key that is named after its type.
func grow(t *testing.T, s *sandbox.Server, of keyspace.Type, first, last, size int) {
	t.Helper()
	script := "local k, v = KEYS[1], string.rep('x', ARGV[3]) for i = ARGV[1] + 0, ARGV[2] + 0 do " + growers[of] + " end return 1"
	testserver.Do(t, s, "eval", script, 1, string(of), first, last, size)
}

func startReadOnly(t *testing.T) (*sandbox.Server, server.Site) {
	t.Helper()
	s := testserver.Start(t)
	target := s.Target()
	target.ReadOnly = true
	return s, testserver.Connect(t, target).Nodes()[0].DB(0)
}

// readAll calls between after the first chunk.
func readAll(t *testing.T, site server.Site, of keyspace.Type, between func()) (chunks []value.Chunk, _ error) {
	for chunk, err := range value.Read(t.Context(), site, keyspace.Name(of), of, func() int64 { return budget }) {
		if err != nil {
			return chunks, err
		}
		if chunks = append(chunks, chunk); len(chunks) == 1 && between != nil {
			between()
		}
	}
	return chunks, nil
}

func TestChunksFitTheBudgetWithoutWastingIt(t *testing.T) {
	t.Parallel()
	s, site := startReadOnly(t)
	for of := range growers {
		grow(t, s, of, 1, 3000, 100)
		chunks, err := readAll(t, site, of, nil)
		if err != nil {
			t.Fatal(of, err)
		}
		var total int64
		for _, chunk := range chunks {
			total += chunk.Size()
			if chunk.Size() > 2*budget {
				t.Errorf("%s: a chunk of %d bytes", of, chunk.Size())
			}
		}
		if mean := total / int64(len(chunks)); total < 300_000 || mean < budget/2 {
			t.Errorf("%s: %d bytes in %d chunks", of, total, len(chunks))
		}
	}
}

func TestPagesFollowTheSizeOfElements(t *testing.T) {
	t.Parallel()
	s, site := startReadOnly(t)
	grow(t, s, keyspace.List, 1, 20, 20_000)
	grow(t, s, keyspace.List, 1, 20_000, 5)
	chunks, err := readAll(t, site, keyspace.List, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, chunk := range chunks[:20] {
		if n := len(chunk.Parts[0].Items); n != 1 {
			t.Errorf("%d large elements in one reply", n)
		}
	}
	if len(chunks) > 300 {
		t.Errorf("%d chunks: pages stayed small after the large elements", len(chunks))
	}
}

func TestAKeyThatChangesHasVanished(t *testing.T) {
	t.Parallel()
	s, site := startReadOnly(t)
	for of := range growers {
		for name, change := range map[string]func(){
			"deleted": func() { testserver.Do(t, s, "del", string(of)) },
			"longer":  func() { grow(t, s, of, 1001, 1001, 100) },
			"shorter": func() { testserver.Do(t, s, "del", string(of)); grow(t, s, of, 1, 999, 100) },
			"retyped": func() { testserver.Do(t, s, "set", string(of), "") },
		} {
			grow(t, s, of, 1, 1000, 100)
			if _, err := readAll(t, site, of, change); !errors.Is(err, value.ErrVanished) {
				t.Errorf("%s, %s: got %v", of, name, err)
			}
			testserver.Do(t, s, "del", string(of))
		}
		if _, err := readAll(t, site, of, nil); !errors.Is(err, value.ErrVanished) {
			t.Errorf("%s, missing: got %v", of, err)
		}
	}
	if _, err := readAll(t, site, "vectorset", nil); !errors.Is(err, value.ErrUnsupported) {
		t.Errorf("a module type: got %v", err)
	}
}

func TestFieldsMayExpireDuringARead(t *testing.T) {
	t.Parallel()
	s, site := startReadOnly(t)
	grow(t, s, keyspace.Hash, 1, 1000, 100)
	payload := func() []byte { return []byte(s.Client.Dump(t.Context(), "hash").Val()) }
	if value.HasFieldTTLs(payload()) {
		t.Error("a plain hash has field TTLs")
	}
	err := s.Client.Do(t.Context(), "hexpire", "hash", 3600, "fields", 3, 1, 2, 3).Err()
	if has := value.FeaturesOf(site.Node.Last().Info).FieldTTLs; has != (err == nil) || has != value.HasFieldTTLs(payload()) {
		t.Fatalf("FieldTTLs is %v, HasFieldTTLs is %v, and HEXPIRE gave %v", has, value.HasFieldTTLs(payload()), err)
	}
	if err != nil {
		return
	}
	chunks, err := readAll(t, site, keyspace.Hash, func() {
		testserver.Do(t, s, "hpexpire", "hash", 1, "fields", 2, 1, 2)
		for s.Client.HLen(t.Context(), "hash").Val() != 998 {
			time.Sleep(5 * time.Millisecond)
		}
	})
	fields := map[string]value.Kind{}
	for _, chunk := range chunks {
		for _, part := range chunk.Parts {
			for i, item := range part.Items {
				if strings.HasPrefix(item, "x") {
					fields[part.Items[i-1]] = part.Kind
				}
			}
		}
	}
	if err != nil || len(fields) < 998 || fields["3"] != value.ExpiringFields || fields["4"] != value.HashFields {
		t.Errorf("%d fields, of which 3 and 4 have kinds %d and %d: %v", len(fields), fields["3"], fields["4"], err)
	}
}
