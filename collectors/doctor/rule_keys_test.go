package doctor

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rdtop/rdtop/collectors/vitals"
)

func (v *visit) pushItems(name string, thousands int) {
	v.load(thousands, func(int) []any {
		command := []any{"rpush", name}
		for range 1000 {
			command = append(command, "item")
		}
		return command
	})
}

func TestBigKey(t *testing.T) {
	v := newVisit(t)
	v.arriveAndTouch()
	v.do("setrange", "blob:small", 4<<20, "x")
	v.pushItems("events", 90)
	quiet(t, v.examine(), BigKey)

	v.pushItems("events", 50)
	selects(t, fires(t, v.examine(), BigKey, Warning, "events, has 140,000 elements"), "events", "blob:small")
	v.do("setrange", "blob:large", 9<<20, "x")
	fires(t, v.examine(), BigKey, Warning, "blob:large, holds")
}

func TestASampleDoesNotRuleOutAGiant(t *testing.T) {
	v := newVisit(t)
	v.fill("filler", 30000, 1, "ex", 100)
	v.glance()
	s := v.examineSample(2000)
	for _, rule := range []Rule{BigKey, StuckLock, QueueBacklog} {
		if !strings.Contains(whyUnchecked(s, rule), "sample") {
			t.Errorf("%s: %+v", rule, s.Unchecked)
		}
	}
	v.pushItems("events", 140)
	if s = v.glance(); v.doctor.monitor.Snapshot().Total.Sample.Lengths != nil {
		fires(t, s, BigKey, Warning, "A list has at least 131,072 elements")
	}

	// What a full scan found outlasts the next sample, for as long as it exists.
	v.do("setrange", "blob", 9<<20, "x")
	v.examine()
	fires(t, v.examineSample(2000), BigKey, Warning, "blob")
	v.do("del", "blob", "events")
	quiet(t, v.examineSample(2000), BigKey)
}

func TestStuckLock(t *testing.T) {
	v := newVisit(t)
	v.fill("lock:order", 5, 8, "ex", 600)
	v.fill("account:locked", 5, 1)
	v.fill("block", 5, 1)
	quiet(t, v.examine(), StuckLock)

	v.do("set", "lock:order:nightly", "worker-3")
	selects(t, fires(t, v.examine(), StuckLock, Warning, "lock:order:nightly"), "lock:order:nightly", "lock:order:1")
}

func TestEvictableLocks(t *testing.T) {
	v := newVisit(t, "maxmemory 6mb", "maxmemory-policy volatile-ttl")
	v.fill("lock:order", 20, 8, "ex", 6000)
	quiet(t, v.examine(), EvictableLocks)

	v.fill("cache", 2500, 3000, "ex", 100)
	selects(t, fires(t, v.examine(), EvictableLocks, Warning, "lock:order:"), "lock:order:99", "cache:1")
}

func TestQueueBacklog(t *testing.T) {
	v := newVisit(t)
	const redisson = "redisson_delay_queue_timeout:{orders}"
	hourAgo := time.Now().Add(-time.Hour)
	for name, score := range map[string]int64{
		redisson: hourAgo.UnixMilli(), "mail:queue": hourAgo.Unix(),
		"article:7:comments": hourAgo.UnixMilli(), "bull:mail:completed": hourAgo.UnixMilli(),
		"queue:future": time.Now().Add(time.Hour).UnixMilli(), "queue:by-priority": 5,
	} {
		v.load(200, func(n int) []any { return []any{"zadd", name, score + int64(n), n} })
	}
	later := func() *Snapshot {
		time.Sleep(vitals.Interval)
		return v.examine()
	}
	if why := whyUnchecked(v.examine(), QueueBacklog); !strings.Contains(why, "only once") {
		t.Fatal(why)
	}
	v.do("zpopmin", redisson, 10)
	v.do("zpopmin", "mail:queue", 10)
	quiet(t, later(), QueueBacklog)

	v.load(2000, func(n int) []any { return []any{"zadd", redisson, hourAgo.UnixMilli(), fmt.Sprint("new-", n)} })
	f := fires(t, later(), QueueBacklog, Critical, redisson+" is not draining: it has 2,190 items overdue, the oldest by 1 h")
	selects(t, f, redisson, "mail:queue")
}

func TestExpiryStorm(t *testing.T) {
	v := newVisit(t)
	v.load(3000, func(n int) []any { return []any{"set", fmt.Sprint("spread:", n), 1, "ex", 3600 + n} })
	v.load(3000, func(n int) []any { return []any{"set", fmt.Sprint("brief:", n), 1, "ex", 5 + n%180} })
	quiet(t, v.examine(), ExpiryStorm)

	v.fill("nightly", 3000, 200, "ex", 6*3600)
	selects(t, fires(t, v.examine(), ExpiryStorm, Note, "in 6 h"), "nightly:1", "spread:1")
}

func TestOddTTL(t *testing.T) {
	v := newVisit(t)
	v.fill("month", 100, 10, "ex", 30*86400)
	quiet(t, v.examine(), OddTTL)

	v.fill("token", 100, 10, "ex", (24 * time.Hour).Milliseconds())
	if f := fires(t, v.examine(), OddTTL, Warning, "token:<n>"); !strings.Contains(f.Remedy, "the longest is 1 d") && !strings.Contains(f.Remedy, "the longest is 24 h") {
		t.Error(f.Remedy)
	}
}
