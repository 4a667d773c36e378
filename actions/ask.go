package actions

import (
	"context"
	"errors"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/server"
)

// do sends one command, and returns the failure of the link or of the command.
func do(ctx context.Context, to server.Executor, cmd redis.Cmder) error {
	if err := to.Exec(ctx, cmd); err != nil {
		return err
	}
	return cmd.Err()
}

// bundleSize is the most keys that one command names. Most keys are small strings, and most
// of a command's cost is being a command; but in a cluster it cannot cross slots.
func bundleSize(site server.Site) int {
	if site.Node.Clustered() {
		return 1
	}
	return maxBundle
}

func bundle(site server.Site, tasks []*task) [][]*task {
	return slices.Collect(slices.Chunk(tasks, bundleSize(site)))
}

func singly(tasks []*task) [][]*task { return slices.Collect(slices.Chunk(tasks, 1)) }

func withNames(command string, tasks []*task) []any {
	args := append(make([]any, 0, 1+len(tasks)), command)
	for _, t := range tasks {
		args = append(args, string(t.Name))
	}
	return args
}

// askBundles sends one command for each bundle, and hands each reply to use. The keys of a
// bundle that is turned down are asked again singly, so that each has its own answer.
func askBundles[C redis.Cmder](ctx context.Context, to server.Executor, bundles [][]*task, command func([]*task) C, use func([]*task, C)) error {
	for len(bundles) > 0 {
		cmds := make([]redis.Cmder, len(bundles))
		for i, keys := range bundles {
			cmds[i] = command(keys)
		}
		if err := to.Work(ctx, cmds...); err != nil {
			return err
		}
		var again [][]*task
		for i, keys := range bundles {
			if len(keys) > 1 && turnedDown(cmds[i]) {
				again = append(again, singly(keys)...)
			} else {
				use(keys, cmds[i].(C))
			}
		}
		bundles = again
	}
	return nil
}

// turnedDown reports whether a command on many keys did nothing.
func turnedDown(cmd redis.Cmder) bool {
	count, counts := cmd.(*redis.IntCmd)
	return cmd.Err() != nil || counts && cmd.Name() == "msetnx" && count.Val() == 0
}

// ask sends one command for each task, and hands each reply that is no refusal to use.
func ask[C redis.Cmder](ctx context.Context, to server.Executor, tasks []*task, command func(*task) C, use func(*task, C)) error {
	return askBundles(ctx, to, singly(tasks), func(one []*task) C { return command(one[0]) }, func(one []*task, reply C) {
		switch t, err := one[0], reply.Err(); {
		case errors.Is(err, redis.Nil):
			// The next round finds it gone, or recreated.
			t.status = changed
		case err != nil:
			t.refused(err)
		default:
			use(t, reply)
		}
	})
}
