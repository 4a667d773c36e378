package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// tools are the programs under test, and a folder for their files.
type tools struct {
	dir, rdtop, cli string
	// modernCLI is set if redis-cli has --keystats and --count, which came with Redis 7.4.
	modernCLI bool
}

func buildTools(ctx context.Context, rdtop string) (t *tools, err error) {
	t = &tools{rdtop: rdtop}
	if t.cli, err = exec.LookPath("redis-cli"); err != nil {
		return nil, fmt.Errorf("the peer to measure against: %w", err)
	}
	help, _ := exec.CommandContext(ctx, t.cli, "--help").CombinedOutput()
	t.modernCLI = strings.Contains(string(help), "--keystats")
	if t.dir, err = os.MkdirTemp("", "rdtop-bench-"); err != nil {
		return nil, err
	}
	if rdtop == "" {
		if t.rdtop, err = t.build(ctx, "github.com/rdtop/rdtop/cmd/rdtop"); err != nil {
			t.close()
			return nil, err
		}
	}
	return t, nil
}

// build compiles a command of this module, or of one that it requires, once.
func (t *tools) build(ctx context.Context, importPath string) (string, error) {
	program := filepath.Join(t.dir, filepath.Base(importPath))
	if _, err := os.Stat(program); err == nil {
		return program, nil
	}
	if output, err := exec.CommandContext(ctx, "go", "build", "-o", program, importPath).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", importPath, err, output)
	}
	return program, nil
}

func (t *tools) close() { _ = os.RemoveAll(t.dir) }

// checkerFor returns the dump checker that is installed beside a server program.
func checkerFor(server string) (string, error) {
	server, err := exec.LookPath(server)
	if err != nil {
		return "", err
	}
	return exec.LookPath(strings.TrimSuffix(server, "server") + "check-rdb")
}
