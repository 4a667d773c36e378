package doctor

import (
	"testing"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

func TestAShortlistKnowsTheBestThatItDropped(t *testing.T) {
	t.Parallel()
	list := shortlist{limit: 3}
	for size := range int64(10) {
		list.offer(&keyspace.Record{Bytes: size + 1}, float64(size+1))
	}
	if kept := list.records(); len(kept) != 3 || kept[0].Bytes != 10 || list.floor != 7 {
		t.Fatalf("kept %v, with a floor of %v", kept, list.floor)
	}
}
