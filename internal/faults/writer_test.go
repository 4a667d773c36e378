//go:build linux

package faults

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	selectedPrefix = "old:"
	selectedKeys   = 160
	bystanders     = 20
	largeKeys      = 3
	// largeElements is past the length at which a collection is read in chunks, and makes a
	// string of more than 1 MiB.
	largeElements = 4200
	// Heavy keys are strings of about 100 KB, so that one batch needs several guarded writes.
	heavyKeys, heavyElements = 10, 300
)

var kinds = []string{"string", "list", "set", "zset", "hash", "stream"}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// writer is the application: it owns the keys, and goes on using some while rdtop works.
type writer struct {
	model  *model
	random *rand.Rand
	// hot keys are written, and large ones are watched for half-written values.
	hot, large []*slot
}

func (w *writer) operation(v verb, elements int) operation {
	op := operation{verb: v, kind: oneOf(w.random, kinds...), elements: elements, token: fmt.Sprintf("%016x", w.random.Uint64())}
	if w.random.IntN(2) == 0 {
		op.ttl = time.Duration(3+w.random.IntN(1000)) * time.Hour
	}
	return op
}

// populate fills the source. A tenth of the names, and some large keys, exist at the destination too.
func (w *writer) populate(sides []*side) {
	m := w.model
	for n := range selectedKeys + bystanders {
		name := fmt.Sprintf(oneOf(w.random, "%x", "%x", "{tag}%x", "%x \xff\n"), w.random.Uint64())
		s := &slot{side: sides[0], name: "live:" + name, selected: n < selectedKeys}
		if s.selected {
			s.name = selectedPrefix + name
		}
		elements, collides := oneOf(w.random, 1, 2, 3, 5, 8, 13, 21, 150), w.random.IntN(10) == 0
		both := []*slot{s}
		if n < largeKeys {
			elements, collides = largeElements, w.random.IntN(3) == 0
		}
		first := w.operation(create, elements)
		if largeKeys <= n && n < largeKeys+heavyKeys {
			first.kind, first.elements = "string", heavyElements
		}
		m.source = append(m.source, s)
		m.touch(s, first)
		if len(sides) > 1 {
			twin := &slot{side: sides[1], name: s.name, origin: s, selected: s.selected, written: []state{{}}}
			if m.destination, both = append(m.destination, twin), append(both, twin); collides {
				twin.written = nil
				m.touch(twin, w.operation(create, elements))
			}
		}
		if n < largeKeys {
			w.large = append(w.large, both...)
		}
		if w.random.IntN(3) == 0 {
			w.hot = append(w.hot, both[:1+w.random.IntN(len(both))]...)
		}
	}
}

// start writes until the function that it returns is called.
func (w *writer) start() (stop func()) {
	stopping := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for !w.model.t.Failed() {
			select {
			case <-stopping:
				return
			case <-time.After(2 * time.Millisecond):
				w.step()
			}
		}
	})
	return sync.OnceFunc(func() {
		close(stopping)
		running.Wait()
	})
}

func (w *writer) step() {
	switch roll := w.random.IntN(500); {
	case roll < 15:
		w.model.touch(oneOf(w.random, w.large...), operation{verb: look})
	case roll < 18:
		w.model.touch(oneOf(w.random, w.large...), w.operation(update, 1))
	case roll == 18:
		w.model.touch(oneOf(w.random, w.hot...), w.operation(update, largeElements))
	default:
		w.write(oneOf(w.random, w.hot...))
	}
}

func (w *writer) write(s *slot) {
	w.model.touch(s, w.operation(oneOf(w.random, update, update, update, create, expire, remove), 1+w.random.IntN(3)))
}
