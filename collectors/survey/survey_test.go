package survey

import (
	"context"
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// steppedSource emits 10 of its 40 keys for each step that it is given, then ends with its error.
type steppedSource struct {
	steps, emitted chan struct{}
	err            error
}

func (s steppedSource) Stream(_ context.Context, _ keyspace.Query, emit func(keyspace.Batch) error) error {
	batch := keyspace.Batch{Records: make([]keyspace.Record, 10), Progress: keyspace.Progress{Parts: []keyspace.Part{{Expected: 40}}}}
	for range s.steps {
		part := &batch.Progress.Parts[0]
		for i := range batch.Records {
			part.Examined++
			batch.Records[i] = keyspace.Record{Name: keyspace.Name(fmt.Sprint("k:", part.Examined)), Bytes: part.Examined}
		}
		batch.Progress.Fraction, batch.Progress.Complete = keyspace.Some(float64(part.Examined)/40), part.Examined == 40
		if err := emit(batch); err != nil {
			return err
		}
		s.emitted <- struct{}{}
	}
	return s.err
}

// crashingSource restarts in each of its first streams, and then emits its one key again.
type crashingSource struct{ crashes int }

func (c *crashingSource) Stream(_ context.Context, _ keyspace.Query, emit func(keyspace.Batch) error) error {
	batch := keyspace.Batch{Records: []keyspace.Record{{Name: "k"}}, Progress: keyspace.Progress{Complete: c.crashes == 0}}
	if err := emit(batch); err != nil || c.crashes == 0 {
		return err
	}
	c.crashes--
	batch.Progress = keyspace.Progress{Complete: true, MayRepeat: true, Restarted: true}
	return emit(batch)
}

func TestARestartBeginsTheCountAfreshButNotForEver(t *testing.T) {
	t.Parallel()
	for crashes, clean := range map[int]bool{maxFreshStarts: true, maxFreshStarts + 1: false} {
		survey := New(&crashingSource{crashes}, Options{})
		err := survey.Run(t.Context())
		if got := survey.Snapshot(); errors.As(err, new(*keyspace.PartialError)) == clean || (got.Keys == 1) != clean || got.Progress.Complete != clean || got.Estimated() == clean {
			t.Errorf("%d crashes: %d keys, %+v, %v", crashes, got.Keys, got.Progress, err)
		}
	}
}

func start(t *testing.T, endWith error) (survey *Survey, step func(), finish func() error) {
	source := steppedSource{make(chan struct{}), make(chan struct{}), endWith}
	survey = New(source, Options{Top: 2})
	result := make(chan error, 1)
	go func() { result <- survey.Run(t.Context()) }()
	step = func() {
		source.steps <- struct{}{}
		survey.Snapshot()
		<-source.emitted
	}
	return survey, step, func() error {
		close(source.steps)
		return <-result
	}
}

func TestSnapshotsGoFromEstimateToExact(t *testing.T) {
	t.Parallel()
	survey, step, finish := start(t, nil)
	if empty := survey.Snapshot(); empty.Keys != 0 || empty.Done || empty.Remaining().Known {
		t.Errorf("before the first batch: %+v", empty)
	}
	step()
	early := survey.Snapshot()
	if early != survey.Snapshot() {
		t.Error("an unchanged survey made a new snapshot")
	}
	for range 3 {
		step()
	}
	if err := finish(); err != nil {
		t.Fatal(err)
	}
	if early.Keys != 40 || early.Bytes != 220 || !early.Estimated() || early.Progress.Parts[0].Examined != 10 || !early.Remaining().Known {
		t.Errorf("after a quarter: %+v", early.Summary)
	}
	if last := survey.Snapshot(); !last.Done || last.Estimated() || last.Bytes != 820 || last.Biggest("")[0].Name != "k:40" {
		t.Errorf("at the end: %+v", last.Summary)
	}
}

func TestFailedSurveyKeepsWhatItRead(t *testing.T) {
	t.Parallel()
	survey, step, finish := start(t, &keyspace.PartialError{Cause: io.ErrUnexpectedEOF})
	step()
	err := finish()
	if last := survey.Snapshot(); !errors.Is(err, io.ErrUnexpectedEOF) || !errors.Is(last.Err, err) || !last.Done || !last.Estimated() || last.Keys != 10 {
		t.Errorf("got %v and %+v", err, last)
	}
}
