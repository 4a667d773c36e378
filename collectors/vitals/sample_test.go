package vitals_test

import (
	"math"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/vitals"
)

func sampleOf(second int64, own server.Usage, fields string) *vitals.Sample {
	info := server.ParseInfo(strings.ReplaceAll(fields, " ", "\r\n"))
	return vitals.NewSample(&server.Reading{Info: info, Answered: time.Unix(second, 0), Own: own})
}

func TestMissingFieldsAreUnknown(t *testing.T) {
	t.Parallel()
	const odd = "used_memory:lots maxmemory:-1 db0:keys=3,expires=9"
	before, after := sampleOf(0, server.Usage{}, odd), sampleOf(1, server.Usage{}, odd)
	rates, memory := vitals.Between(before, after), after.Memory
	if memory.Used.Known || memory.Pressure().Known || memory.Fragmentation().Known || rates.Evictions.Known || rates.OOMErrors.Known || rates.HitRate().Known {
		t.Errorf("a figure was made up: %+v %+v", memory, rates)
	}
	if keys, expires := after.Keys(); keys != 3 || expires != 3 {
		t.Errorf("%d keys, %d with a TTL", keys, expires)
	}
}

func TestAWindowThatCannotBeCorrectedIsMarked(t *testing.T) {
	t.Parallel()
	before := sampleOf(0, server.Usage{}, "keyspace_hits:0 keyspace_misses:0")
	for own, marked := range map[server.Usage]bool{{Hits: 90}: false, {Hits: 90, Lost: 1}: true, {Hits: 101}: true} {
		rates := vitals.Between(before, sampleOf(2, own, "keyspace_hits:100 keyspace_misses:10"))
		if rates.Uncorrected != marked || !marked && rates.HitRate() != keyspace.Some(0.5) {
			t.Errorf("with our own %+v: %+v", own, rates)
		}
	}
}

func TestHoldersAddUpToUsedMemory(t *testing.T) {
	t.Parallel()
	memory := sampleOf(0, server.Usage{}, "used_memory:1000 used_memory_startup:100 mem_clients_normal:50 used_memory_scripts:20 mem_replication_backlog:30").Memory
	for _, c := range []struct{ scanned, scannedNoTTL, noTTL, withTTL, other int64 }{
		{600, 400, 400, 200, 300},
		{1600, 400, 200, 600, 100},
	} {
		h := memory.Holders(c.scanned, c.scannedNoTTL)
		if h.NoTTL.Value != c.noTTL || h.WithTTL.Value != c.withTTL || h.Other != c.other {
			t.Errorf("%+v gave %+v", c, h)
		}
	}
	if h := memory.Holders(0, 0); h.NoTTL.Known || h.Keys != 800 {
		t.Errorf("before a scan: %+v", h)
	}
}

func FuzzSample(f *testing.F) {
	f.Add("used_memory:9 maxmemory:1 mem_not_counted_for_evict:99 keyspace_hits:1 keyspace_misses:0", "keyspace_hits:9 keyspace_misses:1")
	f.Add("db0:keys=1,expires=1,avg_ttl=999999999999999 db0_distrib_lists_items:65535T=1,KM=2", "role:slave master_host:\x1b[2J")
	f.Add("slave0:ip=\x07,port=1,state=online,offset=9,lag=99999999999 master_repl_offset:1", "allocator_allocated:0 allocator_frag_bytes:5")
	f.Fuzz(func(t *testing.T, first, second string) {
		before, after := sampleOf(0, server.Usage{}, first), sampleOf(1, server.Usage{}, first+" "+second)
		rates, memory := vitals.Between(before, after), after.Memory
		holders := memory.Holders(1000, 300)
		keys, expires := after.Keys()
		figures := []float64{
			memory.Pressure().Value, memory.Fragmentation().Value, rates.HitRate().Value, rates.Evictions.Value, rates.Commands.Value,
			float64(holders.Other), float64(holders.NoTTL.Value), float64(holders.WithTTL.Value), float64(keys - expires),
		}
		text := after.Version + after.Policy + after.Replication.Primary + memory.Allocator
		for _, db := range after.Databases {
			figures = append(figures, float64(db.AverageTTL.Value))
		}
		for _, length := range after.Lengths {
			figures = append(figures, float64(length))
		}
		for _, replica := range after.Replication.Replicas {
			figures, text = append(figures, float64(replica.Lag), float64(replica.Behind.Value)), text+replica.Addr+replica.State
		}
		for i, figure := range figures {
			if figure < 0 || math.IsNaN(figure) || math.IsInf(figure, 0) {
				t.Errorf("figure %d is %v", i, figure)
			}
		}
		if strings.ContainsFunc(text, unicode.IsControl) {
			t.Errorf("%q is not safe to show", text)
		}
	})
}
