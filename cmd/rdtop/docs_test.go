package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rdtop/rdtop/internal/sandbox"
	"github.com/rdtop/rdtop/internal/sandbox/testserver"
)

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	example    = regexp.MustCompile(`(?m)^(.*\| )?rdtop( .*)?$`)
	// An example must name one of the test's own servers or files, or need none.
	contained = regexp.MustCompile(`127\.0\.0\.1:\d{5}|dump\.rdb|^rdtop (jobs|undo|resume|demo|capacity --|completion|--version)`)
)

func TestEveryExampleInTheDocsRuns(t *testing.T) {
	t.Parallel()
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		testserver.Check(t, err)
		var examples []string
		for _, block := range shellBlock.FindAllString(string(text), -1) {
			examples = append(examples, example.FindAllString(block, -1)...)
		}
		if len(examples) > 0 {
			t.Run(filepath.Base(page), func(t *testing.T) {
				t.Parallel()
				runExamples(t, examples)
			})
		}
	}
}

// runExamples runs a page's examples in order, with real things in place of its made-up names.
func runExamples(t *testing.T, examples []string) {
	source, dir := testserver.Start(t), t.TempDir()
	testserver.Do(t, source, "eval", `for i = 1, 50 do
		redis.call('set', 'legacy:report:2024:' .. i, 'v')
		redis.call('sadd', 'user:' .. i .. ':tags', 'a')
		redis.call('set', 'session:' .. redis.sha1hex(i), 'v', 'ex', 9000)
	end return 1`, 0)
	testserver.Do(t, source, "save")
	shell := func(line string) string {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", line)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "XDG_STATE_HOME="+dir, "XDG_CONFIG_HOME="+dir)
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", line, err, output)
		}
		return string(output)
	}
	shell("cp " + strconv.Quote(filepath.Join(source.Dir, "dump.rdb")) + " . && gzip -k dump.rdb")
	job := regexp.MustCompile(`Job (\S+)`).FindStringSubmatch(shell("rdtop delete " + source.Addr + " --name user:1:tags --yes"))[1]

	names := []string{"cache-3:6379", source.Addr, "0102-7f3a", job, "ssh cache-3 cat /var/lib/redis/", "cat "}
	mentions := func(word string) bool {
		return slices.ContainsFunc(examples, func(line string) bool { return strings.Contains(line, word) })
	}
	if mentions("store-1") {
		names = append(names, "store-1:6379", testserver.Start(t).Addr)
	}
	if mentions("rediss://") {
		_, secure := testserver.StartTLS(t)
		names = append(names, "cache-3:6380", secure.Addr, "cache.example", secure.TLS.SNI,
			"ca.pem", secure.TLS.CACert, "client.pem", secure.TLS.Cert, "client.key", secure.TLS.Key)
	}
	if mentions("--sentinel") {
		names = append(names, "sentinel-1,sentinel-2", testserver.StartSentinel(t, source).Addr, "sessions", sandbox.SentinelMaster)
	}
	for _, line := range examples {
		if line = strings.NewReplacer(names...).Replace(line); !contained.MatchString(line) {
			t.Fatalf("%s: name cache-3:6379 or dump.rdb, so that it can be run", line)
		}
		shell(line)
	}
}
