package keyspace

// biggest ranks the keys of each node and type, with and without a TTL, so that any filter
// finds a full list.
type biggest struct {
	top  int
	room allowance
	// leagues is indexed like Tree.nodes.
	leagues [][]*league
	all     []*ranking
}

type league struct {
	name   Type
	halves [2]ranking
}

func (b *biggest) offer(r *Record, node int) {
	if b.top <= 0 {
		return
	}
	own := &b.league(r.Type, node).halves[halfOf(r)]
	if r.Bytes < own.floor || costOf(r) > biggestBytes {
		return
	}
	// The smallest key of any ranking gives way, so that the largest overall are never lost.
	for b.room < costOf(r) {
		var weakest *ranking
		for _, k := range b.all {
			if len(k.records) > 0 && (weakest == nil || k.smallest().Bytes < weakest.smallest().Bytes) {
				weakest = k
			}
		}
		if weakest.smallest().Bytes >= r.Bytes {
			own.floor = r.Bytes + 1
			return
		}
		weakest.dropSmallest(&b.room)
	}
	own.offer(r, b.top, &b.room)
}

func (b *biggest) league(name Type, node int) *league {
	for node >= len(b.leagues) {
		b.leagues = append(b.leagues, nil)
	}
	for i, l := range b.leagues[node] {
		if l.name == name || i == maxForms {
			return l
		}
	}
	l := &league{name: name}
	b.leagues[node], b.all = append(b.leagues[node], l), append(b.all, &l.halves[withoutTTL], &l.halves[withTTL])
	return l
}

func (b *biggest) records() (records []*Record) {
	for _, k := range b.all {
		records = append(records, k.records...)
	}
	return records
}
