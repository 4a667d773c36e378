package actions

import (
	"cmp"
	"context"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/value"
)

// readLarge reads the value that is under the given name into the undo log and the change's
// stage, and makes the log durable.
func (r *run) readLarge(ctx context.Context, from server.Executor, name keyspace.Name, t *task, c *change) error {
	t.saved = journal.Saved{Form: journal.Chunked}
	if !c.reads {
		return r.secure(t, c)
	}
	var sum value.Fingerprint
	pieces := func(yield func(value.Chunk, error) bool) {
		var stored []byte
		for chunk, err := range r.paced(value.Read(ctx, from, name, t.record.Type, batchLimit(t.site.Node)), t.site.Node) {
			if err == nil && c.keeps {
				stored, _ = chunk.AppendBinary(stored[:0])
				err = r.keepChunk(t, stored)
			}
			if err == nil && r.job.Action == Move {
				sum.Add(chunk)
			}
			if !yield(chunk, err) || err != nil {
				return
			}
		}
	}
	stage := c.stage
	if stage == nil {
		stage = func(_ context.Context, _ *task, pieces chunks) error { return drain(pieces, func(value.Chunk) {}) }
	}
	if err := stage(ctx, t, pieces); err != nil || t.status != active {
		return err
	}
	t.fingerprint = fingerprintText(&sum)
	return r.secure(t, c)
}

func (r *run) secure(t *task, c *change) error {
	if err := r.enter(t.site, []*task{t}, c); err != nil {
		return err
	}
	return r.log.Sync()
}

// paced lets a long run of chunks be paused and stopped, and wait for the servers, like a job's
// waves. The node that is only read is not asked: its one connection may be the reader's.
func (r *run) paced(pieces chunks, read *server.Node) chunks {
	return func(yield func(value.Chunk, error) bool) {
		for chunk, err := range pieces {
			if err == nil {
				err = cmp.Or(r.throttle.Wait(r.stopping, 0), r.awaitHealth(r.stopping, read))
			}
			if !yield(chunk, err) || err != nil {
				return
			}
		}
	}
}

func (r *run) keepChunk(t *task, stored []byte) error {
	if err := r.checkDisk(int64(len(stored))); err != nil {
		return err
	}
	at := r.log.SaveChunk(t.Index, stored)
	if t.saved.Chunks++; t.saved.Chunks == 1 {
		t.saved.FirstChunk = at
	}
	return nil
}

func drain(pieces chunks, use func(value.Chunk)) error {
	for chunk, err := range pieces {
		if err != nil {
			return err
		}
		use(chunk)
	}
	return nil
}
