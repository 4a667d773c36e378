package keyspace

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// keysLike returns records named by a format with one %d.
func keysLike(format string, count int, like Record) (records []Record) {
	for i := range count {
		like.Name = Name(fmt.Sprintf(format, i))
		records = append(records, like)
	}
	return records
}

func wantRows(t *testing.T, rows []Row, want ...string) {
	t.Helper()
	var got []string
	for _, row := range rows {
		got = append(got, fmt.Sprint(row.Path, "=", row.Keys))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func shop() *Summary {
	return summarise(NewTree(3), slices.Concat(
		keysLike("app:cache:product:%d:detail", 5, Record{Bytes: 100, ExpiresAt: 1e12, TTL: 5000, Type: String, Node: "a"}),
		keysLike("app:cache:user:%d", 2, Record{Bytes: 90, Type: Hash, Node: "b"}),
		keysLike("legacy:report:%d", 3, Record{Bytes: 50, DB: 1, Type: String, Node: "b"}),
		[]Record{{Name: "config", Bytes: 120, Type: Hash, Node: "a"}},
	)...)
}

func TestLevelsCollapseAndEndInKeys(t *testing.T) {
	t.Parallel()
	summary := shop()
	top := summary.Level(Path{})
	wantRows(t, top, "app:cache:<...>=7", "legacy:report:<n>=3", "config=1")
	cache := summary.Level(top[0].Path)
	wantRows(t, cache, "app:cache:product:<n>:detail=5", "app:cache:user:<n>=2")
	wantRows(t, summary.Level(cache[1].Path), "app:cache:user:0=1", "app:cache:user:1=1")
	if top[2].Kind != KeyRow || top[2].Record.Type != Hash {
		t.Errorf("a group of one name is %+v", top[2])
	}
}

func TestFilters(t *testing.T) {
	t.Parallel()
	summary := shop()
	wantRows(t, summary.Narrow(Filter{NoTTL: true}).Level(Path{}), "app:cache:user:<n>=2", "legacy:report:<n>=3", "config=1")
	wantRows(t, summary.Narrow(Filter{Text: "Product"}).Level(Path{}), "app:cache:product:<n>:detail=5")
	wantRows(t, summary.Narrow(Filter{Node: "b"}).Groups, "app:cache:user:<n>=2", "legacy:report:<n>=3")
	for _, c := range []struct {
		filter Filter
		of     Type
		want   []int64
	}{
		{Filter{}, "", []int64{120, 100, 100}},
		{Filter{}, Hash, []int64{120, 90, 90}},
		{Filter{NoTTL: true}, String, []int64{50, 50, 50}},
		{Filter{Node: "b", Text: "user:1"}, "", []int64{90}},
	} {
		var got []int64
		for _, r := range summary.Narrow(c.filter).Biggest(c.of) {
			got = append(got, r.Bytes)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("biggest %q with %+v: got %v, want %v", c.of, c.filter, got, c.want)
		}
	}
}

func TestBiggestOutlastsItsAllowance(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 1<<20) + "%d"
	summary := summarise(NewTree(100), slices.Concat(
		keysLike("s"+long, 20, Record{Bytes: 2 << 20, Type: String}), keysLike("h"+long, 3, Record{Bytes: 3 << 20, Type: Hash}),
	)...)
	if all, hashes := summary.Biggest(""), summary.Biggest(Hash); len(all) > 12 || len(hashes) != 3 {
		t.Errorf("%d keys are ranked, %d of them hashes", len(all), len(hashes))
	}
}

func TestDetail(t *testing.T) {
	t.Parallel()
	const now = 600 * minuteMillis
	summary := summarise(NewTree(0),
		Record{Name: "k:10", Bytes: 60, Sampled: true, Type: String, Encoding: "embstr", Elements: Some[int64](8), Idle: Some(2 * time.Hour)},
		Record{Name: "k:14", Bytes: 70, Sampled: true, Type: String, Encoding: "embstr", Frequency: Some[uint8](5), ExpiresAt: now + 90_000, TTL: 90_000},
		Record{Name: "k:12", Bytes: 9000, Type: List, Idle: Some(time.Second), ExpiresAt: now - 1, TTL: -1},
	)
	d := summary.Groups[0].Detail()
	if d.TTL != (Spread{1, 1}) || d.Idle != (Spread{3: 1}) || d.Frequency != (Spread{2: 1}) || d.LongestTTL != 90_000 {
		t.Errorf("spreads: %+v", d)
	}
	if d.IDs != (Range{3, 10, 14, 36}) || d.Forms[0].Bytes.Mean() != 65 || d.Forms[0].Elements.Count != 1 {
		t.Errorf("ranges: %+v", d)
	}
	if types := d.Types(); types[0] != (TypeShare{String, 1}) || types[1].Type != List {
		t.Errorf("only sampled keys weigh in the types: %v", types)
	}
	if summary.ExpiredKeys != 1 || summary.Expiry.From.UnixMilli() != now || !slices.Equal(summary.Expiry.Bytes, []int64{0, 70}) {
		t.Errorf("%d expired, and %+v", summary.ExpiredKeys, summary.Expiry)
	}
}

func TestEstimatesGoPartByPart(t *testing.T) {
	t.Parallel()
	tree := NewTree(0)
	summarise(tree, slices.Concat(
		keysLike("a:%d", 10, Record{Node: "x", Bytes: 100}), keysLike("b:%d", 10, Record{Node: "y", Bytes: 1}),
		keysLike("giant:%d", 1, Record{Node: "x", Bytes: 1 << 30}), []Record{{Node: "x", Name: "config", Bytes: 1}},
	)...)
	summary := tree.Summary(Progress{Parts: []Part{{"x", 0, 12, 1200}, {"y", 0, 10, 20}}})
	wantRows(t, summary.Groups, "giant:<n>=1", "a:<n>=1000", "b:<n>=20", "config=1")
	wantRows(t, tree.Summary(Progress{Fraction: Some(0.25)}).Groups, "giant:<n>=1", "a:<n>=40", "b:<n>=40", "config=1")
	if !summary.Estimated() || !tree.Summary(Progress{Complete: true, MayRepeat: true}).Estimated() {
		t.Error("an estimate is not marked")
	}
}

func TestSummaryNeverChanges(t *testing.T) {
	t.Parallel()
	tree := NewTree(1)
	first := summarise(tree, Record{Name: "a:1", Bytes: 1, Type: Hash})
	summarise(tree, Record{Name: "a:2", Bytes: 2, Type: Hash})
	row := first.Narrow(Filter{}).Groups[0]
	if row.Keys != 1 || row.Members()[0].Name != "a:1" || row.Detail().Forms[0].Seen != 1 || first.Biggest("")[0].Name != "a:1" {
		t.Errorf("got %+v", row)
	}
}

func TestAddDoesNotAllocate(t *testing.T) {
	tree := NewTree(10)
	var records []Record
	for name := range groupCases {
		records = append(records, Record{Name: name[:min(len(name), 300)], Bytes: 50, Type: String, Sampled: true, ExpiresAt: 1e12, TTL: 9})
	}
	add := func() {
		for i := range records {
			tree.Add(&records[i])
		}
	}
	for range MaxMembers {
		add()
	}
	if allocations := testing.AllocsPerRun(10, add); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}
