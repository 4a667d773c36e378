package sandbox

import (
	"context"

	"github.com/redis/go-redis/v9"
)

// Load runs command(0) to command(count-1) in pipelines, and stops at the first error.
func (s *Server) Load(ctx context.Context, count int, command func(n int) []any) error {
	return load(ctx, s.Client.Pipeline(), count, command)
}

func load(ctx context.Context, pipeline redis.Pipeliner, count int, command func(n int) []any) error {
	const perPipeline = 200
	for n := range count {
		pipeline.Do(ctx, command(n)...)
		if pipeline.Len() == perPipeline || n == count-1 {
			if _, err := pipeline.Exec(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}
