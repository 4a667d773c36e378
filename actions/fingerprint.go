package actions

import (
	"context"
	"errors"
	"strconv"

	"github.com/rdtop/rdtop/actions/journal"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/collectors/value"
)

// A fingerprint tells whether two values are the same where their bytes cannot: across
// servers, or after a restart. It is empty for a value that cannot be taken apart.

func fingerprintText(sum *value.Fingerprint) string {
	digest := sum.Sum()
	return string(digest[:])
}

func fingerprint(pieces chunks) (string, error) {
	var sum value.Fingerprint
	switch err := drain(pieces, sum.Add); {
	case err == nil:
		return fingerprintText(&sum), nil
	case errors.Is(err, value.ErrUndecodable), errors.Is(err, value.ErrUnsupported), errors.Is(err, value.ErrVanished), errors.Is(err, journal.ErrDamaged):
		return "", nil
	default:
		return "", err
	}
}

// sum returns the fingerprint of the value that a task has read.
func (t *task) sum() string {
	if t.fingerprint == "" && t.saved.Form != journal.Chunked {
		// A value in memory can only fail to decode, which gives no error.
		t.fingerprint, _ = fingerprint(chunksOf(nil, &t.saved, t.place))
	}
	return t.fingerprint
}

// likeness tells whether a key that has been looked at holds a certain value.
type likeness func(context.Context, server.Site, keyspace.Record) (bool, error)

func hasFingerprint(sum string) likeness {
	return func(ctx context.Context, site server.Site, record keyspace.Record) (bool, error) {
		if sum == "" {
			return false, nil
		}
		found, err := liveFingerprint(ctx, site, record.Name, record.Type)
		return found == sum, err
	}
}

// likeness recognises the value that a task has read.
func (t *task) likeness() likeness {
	if t.saved.Form == journal.Chunked {
		return hasFingerprint(t.fingerprint)
	}
	return func(ctx context.Context, site server.Site, record keyspace.Record) (bool, error) {
		return holdsSaved(ctx, site, record, nil, &t.saved, t.place)
	}
}

// liveFingerprint reads a key in chunks, so it is for the few keys whose fate is unclear.
func liveFingerprint(ctx context.Context, site server.Site, name keyspace.Name, of keyspace.Type) (string, error) {
	return fingerprint(value.Read(ctx, site, name, of, batchLimit(site.Node)))
}

// chunksOf takes a saved value apart. A chunked one is read from the journal that holds it.
func chunksOf(log *journal.Journal, saved *journal.Saved, place journal.Place) chunks {
	return func(yield func(value.Chunk, error) bool) {
		switch saved.Form {
		case journal.Plain:
			yield(value.Chunk{Parts: []value.Part{{Kind: value.StringBytes, Items: []string{strconv.Itoa(len(saved.Data)), saved.Data}}}}, nil)
		case journal.Dumped:
			_, pieces, err := value.Decode([]byte(saved.Data))
			if err != nil {
				yield(value.Chunk{}, err)
			}
			for _, chunk := range pieces {
				if !yield(chunk, nil) {
					return
				}
			}
		case journal.Chunked:
			for stored, err := range log.Chunks(saved, place) {
				var chunk value.Chunk
				if err == nil && chunk.UnmarshalBinary(stored) != nil {
					err = journal.ErrDamaged
				}
				if !yield(chunk, err) || err != nil {
					return
				}
			}
		}
	}
}

// holdsSaved reports whether a key that has been looked at holds a saved value.
func holdsSaved(ctx context.Context, site server.Site, record keyspace.Record, log *journal.Journal, saved *journal.Saved, place journal.Place) (bool, error) {
	if record.Type != saved.Type {
		return false, nil
	}
	if saved.Form != journal.Chunked && record.Bytes <= wholeBytes {
		probe := &task{Entry: journal.Entry{Key: record.Key()}, record: record}
		if err := fetch(ctx, site, []*task{probe}); err != nil || probe.status == active && probe.saved.Data == saved.Data {
			return err == nil, err
		}
		if saved.Form == journal.Plain {
			return false, probe.cause
		}
	}
	want, err := fingerprint(chunksOf(log, saved, place))
	if err != nil {
		return false, err
	}
	return hasFingerprint(want)(ctx, site, record)
}
