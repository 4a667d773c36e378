package sandbox

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// Load runs command(0) to command(count-1) in pipelines, and stops at the first that fails.
func (s *Server) Load(ctx context.Context, count int, command func(n int) []any) error {
	return load(ctx, s.Client.Pipeline(), count, command)
}

func load(ctx context.Context, pipeline redis.Pipeliner, count int, command func(n int) []any) error {
	const perPipeline = 200
	for n := range count {
		pipeline.Do(ctx, command(n)...)
		if pipeline.Len() == perPipeline || n == count-1 {
			if err := execWithRetries(ctx, pipeline); err != nil {
				return err
			}
		}
	}
	return nil
}

// execWithRetries sends again the commands that got OOM. While it evicts under a volatile
// policy, Redis 8.8 now and then refuses a write although it has keys left to evict.
func execWithRetries(ctx context.Context, pipeline redis.Pipeliner) error {
	const retries = 4
	for attempt := 0; ; attempt++ {
		cmds, err := pipeline.Exec(ctx)
		if !redis.IsOOMError(err) || attempt == retries {
			return err
		}
		for _, cmd := range cmds {
			if redis.IsOOMError(cmd.Err()) {
				pipeline.Do(ctx, cmd.Args()...)
			} else if cmd.Err() != nil {
				pipeline.Discard()
				return cmd.Err()
			}
		}
	}
}
