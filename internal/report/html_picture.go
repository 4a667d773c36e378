package report

import (
	"fmt"
	"math"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
)

const (
	// pageLevelTiles and pageTiles keep the page small whatever the keyspace.
	pageLevelTiles = 40
	pageTiles      = 3000
)

// pageTile is a rectangle of the picture of memory. Its children's bytes add up to its own.
type pageTile struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
	// Lasting is the share without a TTL. Size, Keys and NoTTL are figures as text.
	Lasting float64 `json:"lasting"`
	Size    string  `json:"size"`
	Keys    string  `json:"keys"`
	NoTTL   string  `json:"noTTL"`
	// Branch is set if the children are groups, which are drawn inside it before it is opened.
	Branch   bool        `json:"branch,omitempty"`
	Children []*pageTile `json:"children,omitempty"`

	path  keyspace.Path
	tally keyspace.Tally
}

func pageTileOf(name, about string, path keyspace.Path, tally keyspace.Tally) *pageTile {
	return &pageTile{
		Name: name, Bytes: tally.Bytes, Lasting: math.Round(1000*tally.NoTTLShare()) / 1000, Branch: path.Kind == keyspace.BranchRow,
		Size: about + units.Bytes(tally.Bytes), Keys: about + keyCount(tally.Keys), NoTTL: units.Percent(tally.NoTTLShare()), path: path, tally: tally,
	}
}

// picture opens the tree level by level until it has its fill of tiles. It is nil without keys.
func (p *postMortem) picture() *pageTile {
	if p.Keys.Keys == 0 {
		return nil
	}
	root := pageTileOf("All keys", p.About, keyspace.Path{}, p.Keys.Tally)
	for queue, room := []*pageTile{root}, pageTiles; len(queue) > 0 && room > 0; queue = queue[1:] {
		tile := queue[0]
		rows, rest := p.Keys.Level(tile.path), tile.tally
		for _, row := range rows[:min(len(rows), pageLevelTiles)] {
			name, about := pageName(row.Path), p.About
			if p.ManyDBs && tile == root {
				name = fmt.Sprintf("db%d %s", row.DB, name)
			}
			if row.Kind == keyspace.KeyRow {
				about = ""
			}
			child := pageTileOf(name, about, row.Path, row.Tally)
			tile.Children, rest = append(tile.Children, child), rest.Minus(row.Tally)
			if row.Kind != keyspace.KeyRow {
				queue = append(queue, child)
			}
		}
		if len(rows) > 0 && rest.Keys > 0 && rest.Bytes > 0 {
			tile.Children = append(tile.Children, pageTileOf("(the rest)", p.About, keyspace.Path{}, rest))
		}
		room -= len(tile.Children)
	}
	return root
}
