// Rdtop finds what fills a Redis or Valkey server, and cleans it up without losing a key.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// stopGrace is how long a command has to stop by itself before another signal kills it.
const stopGrace = 2 * time.Second

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	tuneCollector()
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Under nohup, the user wants the work to outlast the terminal.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, stop) })
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	return a.execute(ctx, args)
}
