package keyspace

import (
	"fmt"
	"slices"
	"testing"
)

func TestCompare(t *testing.T) {
	t.Parallel()
	total := func(group string, keys, noTTL int64) Total {
		return Total{Group: mustGroup(t, group), Tally: Tally{Keys: keys, Bytes: 10 * keys, NoTTLKeys: noTTL, NoTTLBytes: 10 * noTTL}}
	}
	var got []string
	for _, change := range Compare(
		[]Total{total("same", 1, 1), total("gone:<n>", 30, 0), total("s:<hex>", 9, 0), total("u:ann:x", 1, 0), total("u:bob:x", 1, 0), total("u:<n>:x", 4, 0)},
		[]Total{total("same", 1, 1), total("new:<n>", 50, 50), total("s:<hex>", 9, 8), total("u:<*>:x", 302, 0)},
	) {
		got = append(got, fmt.Sprint(change.Path, " ", change.Delta().Keys, " ", change.LostTTLs()))
	}
	want := []string{"u:<*>:x 300 false", "new:<n> 50 false", "gone:<n> -30 false", "u:<n>:x -4 false", "s:<hex> 0 true"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLevelShowsChange(t *testing.T) {
	t.Parallel()
	one := Record{Bytes: 1}
	earlier := summarise(NewTree(0), slices.Concat(keysLike("a:x:%d", 10, one), keysLike("a:gone:%d", 4, one), keysLike("b:%d", 3, one))...)
	now := summarise(NewTree(0), slices.Concat(keysLike("a:x:%d", 15, one), keysLike("a:y:%d", 2, one), keysLike("b:%d", 1, one))...).Since(earlier)
	top := now.Level(Path{})
	var got []int64
	for _, row := range slices.Concat(top, now.Level(top[0].Path)) {
		got = append(got, row.Change.Value.Keys)
	}
	if want := []int64{3, -2, 5, 2, -4}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}

	var users []Record
	for i := range 2 * maxFanOut {
		users = append(users, Record{Name: Name("u:" + word(i) + ":1"), Bytes: 1})
	}
	many, few := summarise(NewTree(0), users...), summarise(NewTree(0), users[:1]...)
	if change := many.Since(few).Level(Path{})[0].Change; change.Value.Keys != 2*maxFanOut-1 {
		t.Errorf("a group that has folded since: %+v", change)
	}
	if change := few.Since(many).Level(Path{})[0].Change; change.Known {
		t.Errorf("a group that was folded in with others: %+v", change)
	}
}
