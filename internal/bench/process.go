package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

// outcome is one run of a program, or the medians of several.
type outcome struct {
	wall, serverCPU time.Duration
	// peak is the greatest resident size, in bytes, and 0 if unknown.
	peak int64
	// output is the file that holds the last run's standard output, until the next run.
	output string
}

func (o outcome) text() string {
	text, _ := os.ReadFile(o.output)
	return string(text)
}

// command prepares a program that sees none of the user's own rdtop settings, jobs or password.
func (r *rig) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + r.dir, "XDG_STATE_HOME=" + r.stateDir(), "TERM=xterm-256color", "LANG=C.UTF-8",
	}
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

func (r *rig) stateDir() string { return filepath.Join(r.dir, "state") }

// execute runs a program to its end. If the context ends first, it interrupts the program and
// its children, as ctrl+c would.
func (r *rig) execute(ctx context.Context, args ...string) (outcome, error) {
	result := outcome{output: filepath.Join(r.dir, "output")}
	output, err := os.Create(result.output)
	if err != nil {
		return result, err
	}
	defer func() { _ = output.Close() }()
	var complaints strings.Builder
	cmd := r.command(ctx, args...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = output, &complaints, &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }

	cpuBefore, began := r.serverCPU(), time.Now()
	if err := cmd.Start(); err != nil {
		return result, err
	}
	peak := watchPeak(cmd.Process.Pid)
	err = cmd.Wait()
	result.wall = time.Since(began)
	result.peak, result.serverCPU = peak(), r.serverCPU()-cpuBefore
	if err != nil {
		return result, fmt.Errorf("%s: %w: %.500s", keyspace.Spell(strings.Join(args, " ")), err, complaints.String())
	}
	return result, nil
}

// watchPeak follows a process's high-water mark until the function that it returns is called.
// That is 0 for one that ends at once. The figure from wait4 will not do: on Linux it starts from the parent's.
func watchPeak(pid int) func() int64 {
	stop, peak := make(chan struct{}), make(chan int64)
	go func() {
		var highest int64
		for {
			select {
			case <-stop:
				peak <- highest
				return
			case <-time.After(10 * time.Millisecond):
				highest = max(highest, memoryOf(pid, "VmHWM"))
			}
		}
	}()
	return func() int64 {
		close(stop)
		return <-peak
	}
}

// memoryOf returns a size from a process's status, in bytes.
func memoryOf(pid int, field string) int64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	var kib int64
	_, _ = fmt.Sscan(server.ParseInfo(string(status))[field], &kib)
	return kib << 10
}

// cpuOf returns the CPU time that a process's threads have used.
func cpuOf(pid int) (used keyspace.Maybe[time.Duration]) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		stat, _ := os.ReadFile(thread)
		first, _, _ := strings.Cut(string(stat), " ")
		if nanos, err := strconv.ParseInt(first, 10, 64); err == nil {
			used = keyspace.Some(used.Value + time.Duration(nanos))
		}
	}
	return used
}
