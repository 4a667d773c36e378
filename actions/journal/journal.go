package journal

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"sync"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// Journal is a job's journal, with its state. It is safe for concurrent use.
//
// Adding to it never fails; [Journal.Sync] does, for good, once any write has. So a caller
// that syncs before it touches the server cannot act on a record that is not on disk.
type Journal struct {
	file *os.File

	mu      sync.Mutex
	ledger  *ledger
	pending []byte
	written Offset
	err     error

	syncing sync.Mutex
	synced  Offset
}

// Create makes an empty journal file.
func Create(path string) error {
	file, err := create(path, journalRole)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// Read replays a journal, for looking only. planned is the length of its plan.
func Read(path string, planned int64) (*Journal, error) { return replay(path, planned, os.O_RDONLY) }

// Append replays a journal, cuts off a torn tail, and makes it ready for more records.
// The caller holds the job's lock.
func Append(path string, planned int64) (*Journal, error) {
	j, err := replay(path, planned, os.O_RDWR)
	if err != nil {
		return nil, err
	}
	if err := j.file.Truncate(int64(j.written)); err != nil {
		return nil, errors.Join(err, j.file.Close())
	}
	return j, nil
}

func replay(path string, planned int64, flag int) (*Journal, error) {
	file, err := open(path, journalRole, flag)
	if err != nil {
		return nil, err
	}
	j := &Journal{file: file, ledger: newLedger(planned)}
	if j.written, err = replayInto(j.ledger, file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return j, nil
}

// replayInto applies a file's frames to a ledger, and returns where the last whole one ends.
func replayInto(l *ledger, file *os.File) (Offset, error) {
	end := Offset(preambleSize)
	size, err := sizeOf(file)
	if err != nil {
		return 0, err
	}
	for frame, err := range frames(file, end, size) {
		if err != nil {
			return 0, err
		}
		l.apply(frame)
		end = frame.end()
	}
	return end, nil
}

func (j *Journal) add(k kind, fill func([]byte) []byte) Place {
	j.mu.Lock()
	defer j.mu.Unlock()
	start := len(j.pending)
	j.pending = appendFrame(j.pending, j.written, k, fill)
	added := frame{at: j.written + Offset(start), kind: k, payload: j.pending[start+headerSize:]}
	j.ledger.apply(added)
	if len(j.pending) >= bufferSize {
		j.flush()
	}
	return added.place()
}

func (j *Journal) flush() {
	if j.err == nil && len(j.pending) > 0 {
		_, j.err = j.file.WriteAt(j.pending, int64(j.written))
	}
	j.written, j.pending = j.written+Offset(len(j.pending)), j.pending[:0]
}

// Flush hands what has been added to the operating system, where it outlives this process.
func (j *Journal) Flush() (Offset, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.flush()
	return j.written, j.err
}

// Sync returns once all that was added before the call is on disk. Concurrent callers share
// one fsync.
func (j *Journal) Sync() error {
	wanted, err := j.Flush()
	j.syncing.Lock()
	defer j.syncing.Unlock()
	if err != nil || j.synced >= wanted {
		return err
	}
	written, err := j.Flush()
	if err == nil {
		err = j.file.Sync()
	}
	if err != nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.err = err
		return err
	}
	j.synced = written
	return nil
}

// Close closes the file. It does not sync.
func (j *Journal) Close() { _ = j.file.Close() }

// Save adds a value to the undo log, and opens its key.
func (j *Journal) Save(saved *Saved) Place { return j.add(savedKind, saved.appendTo) }

// SaveChunk adds a piece of a value whose [Saved] record will follow.
func (j *Journal) SaveChunk(index Index, chunk []byte) Offset {
	return j.add(chunkKind, func(b []byte) []byte { return append(appendInts(b, int64(index)), chunk...) }).At
}

// Void says that a value saved from the destination was not replaced after all.
func (j *Journal) Void(index Index, saved Place) {
	j.add(voidKind, func(b []byte) []byte { return appendInts(b, int64(index), int64(saved.At)) })
}

// Succeed gives the fingerprint of the value that a move is about to put in place of another.
func (j *Journal) Succeed(index Index, fingerprint string) {
	j.add(succeedKind, func(b []byte) []byte { return appendText(appendInts(b, int64(index)), fingerprint) })
}

// Hold opens a key that is about to be renamed to a holding name.
func (j *Journal) Hold(index Index, name keyspace.Name) {
	j.add(heldKind, func(b []byte) []byte { return appendText(appendInts(b, int64(index)), name) })
}

// Intend opens keys that are about to be written. now is on the server's clock.
func (j *Journal) Intend(now int64, keys []Index) {
	j.add(intentKind, func(b []byte) []byte { return appendIndexes(appendInts(b, now), keys) })
}

// Decide closes keys, of the given size together, with one verdict.
func (j *Journal) Decide(verdict Verdict, bytes int64, keys []Index) {
	j.add(verdictKind, func(b []byte) []byte {
		b = appendText(appendInts(b, int64(verdict.Outcome), asInt(verdict.InDoubt)), verdict.Reason)
		return appendIndexes(appendInts(b, bytes), keys)
	})
}

func appendIndexes(buffer []byte, keys []Index) []byte {
	for _, index := range keys {
		buffer = appendInts(buffer, int64(index))
	}
	return buffer
}

// Verdict returns the latest verdict on a key.
func (j *Journal) Verdict(index Index) Verdict {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.ledger.verdict(index)
}

// Open returns the keys whose batch has no verdict.
func (j *Journal) Open() map[Index]Open {
	j.mu.Lock()
	defer j.mu.Unlock()
	return maps.Clone(j.ledger.open)
}

// Successor returns the fingerprint of the last value that an unfinished move may have put in
// place of another.
func (j *Journal) Successor(index Index) string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return cmp.Or(j.ledger.open[index].Successor, j.ledger.carried[index].Successor)
}

// Counts returns the number of keys by outcome, and the size of those that are done.
func (j *Journal) Counts() (counts Counts, doneBytes int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.ledger.counts(), j.ledger.doneBytes
}

// Remarked returns the number of keys whose verdict is remarkable.
func (j *Journal) Remarked() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.ledger.remarked
}
