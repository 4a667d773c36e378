package actions_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

// doesEveryJob takes keys of every kind through expire, delete and move, and undoes each.
func doesEveryJob(b, to *bench) {
	b.Helper()
	keys := b.fillEveryKind("old:")
	before := b.contents()
	b.allDone(b.undo(b.run(expiring("old:", time.Minute)).ID), keys)
	for _, request := range []actions.Request{deleting("old:"), moving("old:", to)} {
		job := b.run(request)
		b.allDone(job, keys)
		b.holds(nil)
		b.allDone(b.undo(job.ID, to), keys)
		b.holds(before)
	}
	to.holds(before)
}

// deniedRarely fails if any denial is in the ACL log more often than probing once explains.
func deniedRarely(b *bench) {
	b.Helper()
	log, err := b.client.ACLLog(b.Context(), 100).Result()
	testserver.Check(b, err)
	for _, entry := range log {
		if entry.Count > 3 && entry.Reason == "command" {
			b.Errorf("%s was denied %d times", entry.Object, entry.Count)
		}
	}
}

func TestJobsOnLockedDownServers(t *testing.T) {
	t.Parallel()
	for _, denied := range []string{"-@scripting", "-unlink", "-dump -restore", "-memory", "-config -client -object", "-unlink -@scripting"} {
		t.Run(denied, func(t *testing.T) {
			t.Parallel()
			b := start(t).asUser("~* +@all " + denied)
			doesEveryJob(b, start(t))
			deniedRarely(b)
		})
	}
}

func TestTheDocumentedACLIsEnough(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/jobs.md")
	testserver.Check(t, err)
	rules := string(regexp.MustCompile(`ACL SETUSER \S+ on >\S+ ~\* ([^` + "`" + `]+)`).FindSubmatch(page)[1])
	doesEveryJob(start(t).asUser("~old:* "+rules), start(t).asUser("~old:* "+rules))
}

func TestAGiantIsDeletedWithoutRename(t *testing.T) {
	t.Parallel()
	b := start(t).asUser("~* +@all -renamenx")
	b.grow("old:giant", "hash", giantLength)
	b.allDone(b.run(deleting("old:")), 1)
	b.holds(nil)
}

func TestTransactionsGuardWritesWithoutScripts(t *testing.T) {
	t.Parallel()
	changesBeforeTheWrite(start(t, `rename-command EVAL ""`))
}

func TestLargeKeysAreDrainedWithoutUnlink(t *testing.T) {
	t.Parallel()
	b := start(t, `rename-command UNLINK ""`)
	b.grow("old:giant", "hash", giantLength)
	request := deleting("old:")
	request.NoUndo = true
	b.allDone(b.run(request), 1)
	b.holds(nil)
	if calls, _ := b.commandStats("hdel").Count("calls"); calls < 5 {
		t.Fatalf("HDEL ran %d times", calls)
	}
}

func TestAJobThatCannotBeSafeIsRefused(t *testing.T) {
	t.Parallel()
	for rules, words := range map[string]string{
		"~* +@all -@scripting -@transaction": "neither scripts nor transactions",
		"~* +@read +@connection +info":       "does not let this user delete",
	} {
		b := start(t).asUser(rules)
		b.fill("old:", 10, 10)
		_, err := b.plan(deleting("old:")).Start(t.Context())
		b.errorSays(err, words)
		if jobs, _ := b.store.List(); len(jobs) > 0 || len(b.contents()) != 10 {
			t.Fatalf("it left jobs %v and %d keys", jobs, len(b.contents()))
		}
	}
}

func TestJobsMakeDoWithOneConnection(t *testing.T) {
	t.Parallel()
	b, to := start(t).asUser("~* +@all -eval"), start(t)
	b.fill("old:", 300, 10)
	b.grow("old:giant", "hash", giantLength)
	before := b.contents()
	b.do("config", "set", "maxclients", 1)
	b.allDone(b.undo(b.run(expiring("old:", time.Minute)).ID), 301)
	b.allDone(b.run(moving("old:", to)), 301)
	to.holds(before)
}

func TestAGiantWhoseHoldingNameIsTakenStaysWithoutScripts(t *testing.T) {
	t.Parallel()
	b := start(t).asUser("~* +@all -@scripting")
	b.grow("old:giant", "hash", giantLength)
	giant := b.contents()["old:giant"]
	b.do("set", "old:first", 1)
	plan := b.plan(deleting("old:"))
	b.beforeWrites(func(int64) {
		jobs, _ := b.store.List()
		sum := sha256.Sum256([]byte("old:giant"))
		b.do("hset", fmt.Sprintf("old:giant:rdtop-working:%s-held:%x", jobs[0].ID, sum[:8]), "other", "value")
	})
	b.left(b.finish(plan), "old:giant", "kept changing")
	if b.contents()["old:giant"] != giant {
		t.Fatal("the giant has changed")
	}
}
