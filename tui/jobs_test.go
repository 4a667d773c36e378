package tui

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rdtop/rdtop/actions"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

func TestARangeIsNarrowedDeletedAndUndone(t *testing.T) {
	t.Parallel()
	s := shop(t)
	u := look(t, on(s.Target()))
	u.Type("vj" + space)
	u.Sees(`2 marked`)
	u.Type("d")
	u.Sees(`DELETE 500 keys`)

	u.Type("/" + space + tab + "soon" + enter)
	u.Sees(`Idle for: `)
	u.Type(clearLine + tab + tab + tab + "report:1 report:2" + enter)
	u.Sees(`DELETE 78 keys`, `without a TTL, except`)
	u.Type(tab)
	u.Sees(`db0  report:\d`, `of 78`)
	u.Type(escape)
	u.confirm("delete 78")
	u.Sees(`DELETE done`)
	wantKeys(t, s, "report:*", 222)
	wantKeys(t, s, "session:*", 200)

	u.Type("U")
	u.confirm("undo 78")
	u.Sees(`UNDO done`)
	wantKeys(t, s, "report:*", 300)
	u.Type("5")
	u.Sees(`undo +done`, `delete +undone`)
}

func TestOnlyADeliberateAnswerConfirms(t *testing.T) {
	t.Parallel()
	s := shop(t)
	u := look(t, on(s.Target()))

	u.Type("ddelete 300" + enter)
	u.Sees(`Type  delete 300  to start: +│`)
	u.Type(enter)
	u.Sees(`Nothing was changed`)
	u.Type("\x1b[200~delete 300\r\x1b[201~")
	u.Sees(`A paste confirms nothing`)
	u.Type("delete 30" + enter)
	u.Sees(`to start:  delete 30 `, `Nothing was changed`)

	u.Type(escape + "3dy" + enter)
	u.Sees(`Press  y  to start`)
	u.Type("\x1b[?2026;2$y" + enter + "2026;2$y" + "\x1b[200~y\x1b[201~")
	u.Sees(`A paste confirms nothing`)
	u.Type(escape + "5")
	u.Sees(`No job has been run`)
	wantKeys(t, s, "*", 571)
}

func TestAPlanSaysWhatItsMarksTakeInUnseen(t *testing.T) {
	t.Parallel()
	s := shop(t)
	testserver.Do(t, s, "expire", "report:1", 3600)
	u := look(t, on(s.Target()))
	u.Type("2" + space + space + "Nd")
	u.Sees(`DELETE 500 keys`, `not on the screen: 1 of 2`, `keys that it hides`)
	u.Type(escape + "5d")
	u.Sees(`Plans for keys are made in`)

	u.Type("2ug" + space + "N")
	u.Sees(`(?m)^ [> ]\+ .*report:<n>`)
	u.Type("d")
	u.Sees(`DELETE 299 keys`)
	u.Loses(`not on the screen|it hides`)
}

func TestAnUndoCanGoElsewhereUnderAPrefix(t *testing.T) {
	t.Parallel()
	s, other := shop(t), testserver.Start(t)
	u := look(t, on(s.Target()))
	u.Type("d")
	u.confirm("delete 300")
	u.Sees(`DELETE done`)
	u.Type("U")
	u.Sees(`UNDO delete \S+ 300 keys`)
	u.Type("/" + other.Addr + tab + "saved:" + enter)
	u.Sees(`Server +`+other.Addr, `saved: before its name`)
	u.confirm("undo 300")
	u.Sees(`UNDO done`)
	wantKeys(t, other, "saved:report:*", 300)
	wantKeys(t, s, "*report:*", 0)
}

func TestAPlanSaysWhenTheFindingIsAboutOtherKeys(t *testing.T) {
	t.Parallel()
	s := shop(t)
	testserver.Check(t, s.Load(t.Context(), 50, func(n int) []any { return []any{"set", fmt.Sprint("token:", n), "x", "ex", 1 << 30} }))
	u := look(t, on(s.Target()))
	u.Sees(`TTLs of more than a year`)
	u.Type("d")
	u.Sees(`DELETE 300 keys`, `odd-ttl is not about it`)
	u.Type(escape + enter)
	u.Sees(`All › odd-ttl`, `Remedy +Check whether`)
	u.Type("d")
	u.Sees(`DELETE 50 keys`)
	u.Loses(`not about it`)
}

func TestATTLIsGiven(t *testing.T) {
	t.Parallel()
	s := shop(t)
	u := look(t, on(s.Target()))
	u.Type("t0" + enter)
	u.Sees(`the TTL must be above zero`)
	u.Type(clearLine + "1d" + enter)
	u.confirm("expire 300")
	u.Sees(`EXPIRE done`, `300 +0% +report:<n>`)
	if ttl := s.Client.TTL(t.Context(), "report:7").Val(); ttl < 23*time.Hour || ttl > 27*time.Hour {
		t.Errorf("the TTL is %s", ttl)
	}
}

func TestAMoveHidesThePasswordAndNamesWhatItSkipped(t *testing.T) {
	t.Parallel()
	s, other := shop(t), testserver.StartWith(t, sandbox.Options{Password: "hunter2"})
	testserver.Do(t, other, "set", "report:7", "taken")
	u := look(t, on(s.Target()))
	u.Type("mredis://:hunter2")
	u.Sees(`To +redis://:\*{7}`)
	u.Type("@" + other.Addr + enter)
	u.confirm("move 300")
	u.Sees(`MOVE done: 299 of 300 keys · 1 skipped`)
	u.Type("5" + enter)
	u.Sees(`skipped +report:7 `)
	wantKeys(t, other, "report:*", 300)

	u.Type(escape + "U")
	u.confirm("undo 299")
	u.Sees(`UNDO done`)
	wantKeys(t, s, "report:*", 300)
	if strings.Contains(u.Output(), "hunter") {
		t.Error("the password was on the screen")
	}
}

// deleteSlowly starts a delete of the reports at 10 keys a second.
func (u *user) deleteSlowly() {
	u.t.Helper()
	u.Type("d")
	u.Sees(`DELETE 300 keys`)
	u.Type("/" + backTab + backTab + clearLine + "10" + enter)
	u.Sees(`at most 10 keys/s`)
	u.confirm("delete 300")
	u.Sees(`DELETE [■·]+ [1-9]\d?% .*cap 10/s`)
}

func TestAJobIsPausedStoppedResumedAndOutlivesItsTerminal(t *testing.T) {
	t.Parallel()
	s := shop(t)
	options := on(s.Target())
	options.Store = actions.StoreAt(t.TempDir())
	u := look(t, options)
	u.deleteSlowly()
	u.Type("p+")
	u.Sees(`paused · cap 20/s`)
	u.Type("d")
	u.Sees(`A job is running\. Wait`)
	u.Type("q")
	u.Sees(`Quitting stops the job`)
	u.Type("n")
	u.Loses(`Quitting`)
	u.HangUp()
	<-u.exited
	testserver.Check(t, u.err)

	u = look(t, options)
	left := u.Sees(`STOPPED +The delete job \S+ has (\d+) keys left`)[1]
	u.Type("R")
	u.Sees(`to start`)
	u.Type("/" + clearLine + "700" + enter)
	u.Sees(`at most 700 keys/s`)
	u.confirm("resume " + left)
	u.Sees(`DELETE done: 300 of 300`)
	wantKeys(t, s, "report:*", 0)
}

func TestStoppingAJob(t *testing.T) {
	t.Parallel()
	s := shop(t)
	u := look(t, on(s.Target()))
	u.deleteSlowly()
	u.Sees(`from before the job`, `Held by +keys `)
	u.Type("x")
	u.Sees(`DELETE stopped`, `R resume`, `Held by +no TTL `)
	u.Loses(`from before the job`)
	if left := count(t, s, "report:*"); left == 0 || left == 300 {
		t.Errorf("%d reports are left", left)
	}
}

func TestADisabledKeySaysWhy(t *testing.T) {
	t.Parallel()
	target := shop(t).Target()
	target.ReadOnly = true
	u := look(t, on(target))
	for key, why := range map[string]string{"d": "target is read-only", "u": "Nothing is marked", "x": "No job is running", "n": "on one node"} {
		u.Type(key)
		u.Sees(why)
	}
	u.Loses(`d delete`)
}
