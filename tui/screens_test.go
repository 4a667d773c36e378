package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rdtop/rdtop/collectors/rdb"
	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
	"github.com/rdtop/rdtop/tui/session"
)

func TestEveryScreenIsCompleteAtBothSizes(t *testing.T) {
	t.Parallel()
	s := shop(t, "maxmemory 64mb", "maxmemory-policy volatile-lru")
	for _, size := range [][2]int{{80, 24}, {120, 40}} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			t.Parallel()
			u := sitDown(t, on(s.Target()), size[0], size[1])
			sees := func(patterns ...string) {
				t.Helper()
				u.Sees(append(patterns, s.Addr+`.* primary .*mem \d+%`, `q quit`)...)
			}
			sees(`\[1 Overview\]`, `Memory`, `/ 64.0 MiB`, `Evictions`, `Hit rate`, `OOM errors`, `Expiries`, `Fragments`, `volatile-lru`,
				`no TTL +\d+ KiB`, `db0 571 keys, 35% with a TTL`, `300 .*100% +report:<n>`, `200 .* 0% +session:<n>`, `Scanned 571 keys`)
			u.Type("2j")
			sees(`\[2 Keys\]`, cursorOn("session:<n>"), `70 .* user:<n>:<...>`, `Types +string .*100%`, `TTL +<1d .*100%`, `Biggest .* session:\d+`)
			u.Type("3")
			sees(`\[3 Biggest\]`, `> .* list .* outbox`, `TTL +none`)
			u.Type("i")
			sees(`Length +40 elements`, `letter 0\.\.\.`)
			u.Type(escape + "4")
			sees(`\[4 Doctor\]`, `\[Findings\]`, `coverage`)
			u.Type("ll")
			sees(`\[Hosts\]`, `\d+ .* 127.0.0.1`)
			u.Type("ll")
			sees(`No replica is connected`)
			u.Type("5")
			sees(`No job has been run`)
			u.Type("?")
			sees(`d +plan a delete`)
			u.Type("G")
			sees(`ctrl\+z +suspend`)
		})
	}
}

func TestDrillingFilteringAndSorting(t *testing.T) {
	t.Parallel()
	u := look(t, on(shop(t).Target()))
	u.Type("/USER" + enter)
	u.Sees(`/USER`, cursorOn("user:<n>:<...>"))
	u.Loses(`report`)
	u.Type(enter + "j" + enter)
	u.Sees(`All › user:<n>:tags`, `> .* user:\d+:tags`)
	u.Type(escape)
	u.Sees(cursorOn("user:<n>:tags"), `user:<n>:profile`)

	u.Type(escape + escape + "N")
	u.Sees(`no TTL only`, `report:<n>`)
	u.Loses(`session`)
	u.Type("sss")
	u.Sees(`by name`, `(?s)outbox.*report:<n>.*user:`, cursorOn("user:<n>:<...>"))

	u.Type(escape + "/session:17" + enter)
	u.Sees(`found 11 keys with session:17`)
	u.Type("i")
	u.Sees(`Length +500 bytes`, `ssssssss`)
}

func TestARescanShowsWhatChanged(t *testing.T) {
	t.Parallel()
	s := shop(t)
	u := look(t, on(s.Target()))
	testserver.Check(t, s.Load(t.Context(), 100, func(n int) []any { return []any{"set", fmt.Sprint("report:", 1000+n), strings.Repeat("r", 1000)} }))
	u.Type("2r")
	u.Sees(`Scanned 671`, `400 .*\+\d+ KiB +report:<n>`, `same +session:<n>`, `and \+100 keys since the last scan`)
}

func TestAVanishedGroupKeepsARowThatCannotBeChosen(t *testing.T) {
	t.Parallel()
	s := shop(t)
	u := look(t, on(s.Target()))
	testserver.Check(t, s.Load(t.Context(), 200, func(n int) []any { return []any{"del", fmt.Sprint("session:", n)} }))
	u.Type("2r")
	u.Sees(`Scanned 371`, `gone .* -\d+ KiB +session:<n>`)
	u.Type("Gd")
	u.Sees(`no keys since the last scan`)
}

func TestAnyKeyOfAGroupCanBeListedFoundAndDeleted(t *testing.T) {
	t.Parallel()
	s := shop(t)
	testserver.Do(t, s, "set", "report:98765", "small")
	testserver.Do(t, s, "set", "other:98765", "small")
	for _, options := range []session.Options{{Dump: dumpOf(t, s)}, on(s.Target())} {
		u := look(t, options)
		u.Type("2" + enter)
		u.Sees(`largest of 301 keys`, `a list more`)
		u.Type("a")
		u.Sees(`found 301 keys`)
		u.Type("G")
		u.Sees(cursorOn("report:98765"))
		u.Type(escape + "/T:9876" + enter)
		u.Sees(`found 1 key with T:9876`, cursorOn("report:98765"))
		if options.Target != nil {
			u.Type("d")
			u.Sees(`Press  y  to start`)
			u.Type("y")
			u.Sees(`DELETE done: 1 of 1`)
		}
	}
	wantKeys(t, s, "report:98765", 0)
	wantKeys(t, s, "*", 572)
}

func TestAScanCanBePausedAndIsMarkedAsAnEstimate(t *testing.T) {
	t.Parallel()
	options := on(shop(t).Target())
	options.ScanRate = 10
	u := sitDown(t, options, 80, 24)
	u.Sees(`Scanning .*cap 10/s`, `~[\d.]+ \w+ .*~\d+ `)
	u.Type("p")
	u.Sees(`paused`)
	u.Type("p" + strings.Repeat("+", len(rates)))
	u.Sees(`Scanned 571`)
	u.Loses(`~`)
}

func TestHostileNamesStayText(t *testing.T) {
	t.Parallel()
	s := testserver.Start(t)
	for _, name := range []string{"", "a\x1b[2J\x1b]0;x\a", "line\nbreak\x00\xff", "用户:资料", "🔥 hot", strings.Repeat("long", 1<<18)} {
		testserver.Do(t, s, "set", name, "\x1b[31m\r\n")
	}
	u := look(t, on(s.Target()))
	u.Type("3")
	u.Sees(`\(the empty name\)`, `a\\x1b\[2J\\x1b\]0;x\\x07`, `line\\x0abreak\\x00\\xff`, `用户:资料`, `🔥 hot`, `longlong.*…`, `q quit`)
	u.Type("/break" + enter + "i")
	u.Sees(`\\x1b\[31m\\x0d\\x0a`)
	u.Type(escape + "d")
	u.Sees(`Press  y  to start`)
	u.Type("y")
	u.Sees(`DELETE done: 1 of 1`)
	wantKeys(t, s, "line*", 0)
	if left := s.Client.DBSize(t.Context()).Val(); left != 5 {
		t.Errorf("%d keys are left, want 5", left)
	}
}

func TestAClusterHasARowForEachNodeAndCanBeNarrowedToOne(t *testing.T) {
	t.Parallel()
	cluster := testserver.StartCluster(t, 3, false, "maxmemory 64mb")
	testserver.Check(t, cluster.Load(t.Context(), 300, func(n int) []any { return []any{"set", fmt.Sprint("item:", n), "x"} }))
	u := look(t, on(cluster.Target()))
	for _, node := range cluster.Primaries {
		u.Sees(`cluster of 3`, node.Addr+` .* ok`, `300 .* item:<n>`)
	}
	u.Type("n")
	addr := u.Sees(`node (127.0.0.1:\d+) ·`)[1]
	u.Type(space + "n" + space)
	u.Sees(`2 marked`)
	u.Type(space + "nnn")
	u.Sees(`1 marked`, `node `+addr, `>\* `)
	for _, node := range cluster.Primaries {
		if held := count(t, node, "*"); node.Addr == addr {
			u.Type("d")
			u.confirm(fmt.Sprint("delete ", held))
			u.Sees(`DELETE done`, fmt.Sprint(300-held, ` .* item:<n>`))
			wantKeys(t, node, "*", 0)
			return
		}
	}
	t.Fatalf("%s is no node", addr)
}

func dumpOf(t *testing.T, s *sandbox.Server) *rdb.Dump {
	testserver.Do(t, s, "save")
	dump, err := rdb.Open(filepath.Join(s.Dir, "dump.rdb"))
	testserver.Check(t, err)
	return dump
}

func TestADumpIsReadAndExportedButNotChanged(t *testing.T) {
	t.Parallel()
	u := look(t, session.Options{Dump: dumpOf(t, shop(t))})
	u.Sees(`Written +by (Redis|Valkey) \d`, `TTLs count from then`, `~\d+ KiB .* 300 .* report:<n>`)
	u.Type("d")
	u.Sees(`A dump cannot be changed`)

	report, marked := filepath.Join(t.TempDir(), "r.html"), filepath.Join(t.TempDir(), "m.csv")
	u.Type("E" + clearLine + report + enter)
	u.Sees(`Wrote `)
	u.Type("j" + space + "E" + clearLine + report + enter)
	u.Sees(`exists\W+already`)
	u.Type(escape + clearLine + marked + enter)
	u.Sees(`Wrote `)

	page, err := os.ReadFile(report)
	testserver.Check(t, err)
	rows, err := os.ReadFile(marked)
	testserver.Check(t, err)
	if !strings.Contains(string(page), "report:&lt;n&gt;") || strings.Count(string(rows), ",session:") != 200 || strings.Count(string(rows), "\n") != 201 {
		t.Errorf("the report has %d bytes, and the marks are:\n%s", len(page), rows)
	}
}

func TestADamagedDumpShowsWhatWasReadAndWhereItBreaks(t *testing.T) {
	t.Parallel()
	s := shop(t, "rdbcompression no")
	testserver.Do(t, s, "save")
	path := filepath.Join(s.Dir, "dump.rdb")
	testserver.Check(t, os.Truncate(path, 200_000))
	dump, err := rdb.Open(path)
	testserver.Check(t, err)
	sitDown(t, session.Options{Dump: dump}, 80, 24).Sees(`PARTIAL .* byte 200000`, `report:<n>`)
}

func TestMarksFromADumpAreCheckedAgainOnTheLiveServer(t *testing.T) {
	t.Parallel()
	s := shop(t)
	options := on(s.Target())
	options.Dump = dumpOf(t, s)
	testserver.Do(t, s, "del", "report:1", "report:2")
	u := look(t, options)
	u.Sees(`primary`, `300 .* report:<n>`)
	u.Type("d")
	u.confirm("delete 298")
	u.Sees(`DELETE done`)
	wantKeys(t, s, "report:*", 0)
}

func TestALargeWindowShowsDetailsBesideTheLists(t *testing.T) {
	t.Parallel()
	u := sitDown(t, on(shop(t).Target()), 200, 50)
	u.Sees(`Scanned`, `Largest groups .* report:<n> `, `in 300 keys`)
	u.Type("3j")
	u.Sees(`in report:<n>`, `in 300 keys`)
	u.Type("4")
	u.Sees(`Largest clients .* Latest slow commands`, `rdtop`)
}
