package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rdtop/rdtop/collectors/footprint"
	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/units"
)

const (
	// worthSaving is the least share of the data that advice must save.
	worthSaving = 0.05
	manyStrings = 10_000
	bucketSize  = 100
	// Sparser ids than this leave too few in each bucket to pay for it.
	leastDensity = 0.1
	// justPastEmbedding is how many bytes a value might be asked to lose.
	justPastEmbedding = 8
)

var keyWithoutTTL = footprint.Key{}

func smallStrings(e *evidence) *Finding {
	for _, row := range mainGroups(e.keys.Summary) {
		ids := row.Detail().IDs
		density := min(1, share(row.Keys, ids.Max-ids.Min+1))
		if row.Keys < manyStrings || row.NoTTLShare() < 0.95 || ids.Count == 0 || density < leastDensity {
			continue
		}
		fields := int64(bucketSize*density + 0.5)
		saving := savingOver(row, e.keys.specimens[row.Path], func(s specimen) int64 {
			if s.Type != keyspace.String || s.member.Length > limitsOf(e, keyspace.Hash).length {
				return 0
			}
			bucket := footprint.Shape{
				Key: footprint.KeyOf(&s.Record), Type: keyspace.Hash, Elements: fields,
				Member: footprint.Element{Length: 2, Integer: true}, Value: s.member,
			}
			return e.model.Estimate(s.shape()).Used - e.model.Estimate(bucket).Used/fields
		})
		if share(saving, e.keys.Bytes) < worthSaving {
			continue
		}
		f := &Finding{
			Summary:  fmt.Sprintf("Storing the tiny strings of %s in hashes would save about %s.", nameOf(row), units.Bytes(saving)),
			Remedy:   "Use one hash for each hundred ids: id / 100 names the hash, and id % 100 is the field. Each key's overhead is then paid once for all of them.",
			Saving:   saving,
			Selector: row.Selector(),
		}
		f.note("%s without a TTL hold %s, besides the key table", counted(row.Keys, "key"), e.keys.size(row.Bytes))
		f.note("ids run from %s to %s, and %s of them are in use", units.Count(ids.Min), units.Count(ids.Max), units.Percent(density))
		return f
	}
	return nil
}

// savingOver scales what each specimen would save up to its whole group.
func savingOver(row keyspace.Row, specimens []specimen, saved func(specimen) int64) int64 {
	var sum, weights float64
	for _, s := range specimens {
		sum, weights = sum+s.weight*share(saved(s), s.listedBytes), weights+s.weight
	}
	return int64(sum / max(weights, 1) * float64(row.Bytes))
}

// limits is where a type leaves its compact encoding, and the settings that say so.
type limits struct {
	entriesSetting, lengthSetting string
	entries, length               int64
}

func limitsOf(e *evidence, kind keyspace.Type) limits {
	packed := e.model.DefaultEncoding(footprint.Shape{Type: kind, Elements: 1})
	if packed != footprint.Listpack && packed != footprint.Ziplist || kind == keyspace.List {
		return limits{}
	}
	l := limits{entriesSetting: fmt.Sprintf("%s-max-%s-entries", kind, packed), lengthSetting: fmt.Sprintf("%s-max-%s-value", kind, packed)}
	entries := int64(128)
	if kind == keyspace.Hash {
		entries = 512
	}
	l.entries, l.length = e.settings().number(l.entriesSetting, entries), e.settings().number(l.lengthSetting, 64)
	return l
}

// repacking is what would give a key a compact encoding, and what that would save.
type repacking struct {
	settings []Setting
	// shorten is the bytes that a string must lose.
	shorten int64
	saved   int64
}

func repack(e *evidence, s specimen) (r repacking) {
	shape := s.shape()
	// A limit is doubled for keys that are past it, but not by more than that.
	admits := func(setting string, limit, needed int64) bool {
		if needed > limit {
			r.settings = append(r.settings, Setting{setting, fmt.Sprint(2 * limit)})
		}
		return needed <= 2*limit
	}
	switch l := limitsOf(e, s.Type); {
	case !s.measured:
		return repacking{}
	case s.Encoding == footprint.Raw:
		for e.model.DefaultEncoding(shape) != footprint.Embstr {
			if r.shorten, shape.Member.Length = r.shorten+1, shape.Member.Length-1; r.shorten > justPastEmbedding || shape.Member.Length <= 0 {
				return repacking{}
			}
		}
	case s.Encoding != footprint.Hashtable && s.Encoding != footprint.Skiplist:
		return repacking{}
	case s.Type == keyspace.Set && s.member.Integer:
		const setting = "set-max-intset-entries"
		if shape.Encoding = footprint.Intset; !admits(setting, e.settings().number(setting, 512), shape.Elements) {
			return repacking{}
		}
	default:
		if shape.Encoding = footprint.Listpack; !admits(l.entriesSetting, l.entries, shape.Elements) || !admits(l.lengthSetting, l.length, s.Largest.Value) {
			return repacking{}
		}
	}
	if r.shorten > 0 || len(r.settings) > 0 {
		r.saved = max(0, e.model.Estimate(s.shape()).Used+s.extra-e.model.Estimate(shape).Used)
	}
	return r
}

func encoding(e *evidence) *Finding {
	var best *Finding
	for _, row := range mainGroups(e.keys.Summary) {
		changes, shorten := map[string]Setting{}, int64(0)
		saving := savingOver(row, e.keys.specimens[row.Path], func(s specimen) int64 {
			r := repack(e, s)
			for _, change := range r.settings {
				changes[change.Name] = change
			}
			shorten = max(shorten, r.shorten)
			return r.saved
		})
		if share(saving, e.keys.Bytes) >= worthSaving && (best == nil || saving > best.Saving) {
			byName := func(a, b Setting) int { return cmp.Compare(a.Name, b.Name) }
			best = encodingAdvice(e, row, saving, slices.SortedFunc(maps.Values(changes), byName), shorten)
		}
	}
	return best
}

func encodingAdvice(e *evidence, row keyspace.Row, saving int64, changes []Setting, shorten int64) *Finding {
	f := &Finding{Saving: saving, Selector: row.Selector()}
	f.note("%s hold %s; the saving is worked out from %d of them", counted(row.Keys, "key"), e.keys.size(row.Bytes), len(e.keys.specimens[row.Path]))
	if len(changes) == 0 {
		f.Summary = fmt.Sprintf("Values of %s are just too long to be embedded: up to %s less would save about %s.", nameOf(row), counted(shorten, "byte"), units.Bytes(saving))
		f.Remedy = "Shorten the values. No setting moves this limit."
		return f
	}
	var wanted []string
	for _, change := range changes {
		wanted = append(wanted, change.Name+" to "+change.Value)
	}
	f.Summary = fmt.Sprintf("Keys of %s sit just past a compact encoding's limit: raising it would save about %s.", nameOf(row), units.Bytes(saving))
	f.Remedy = fmt.Sprintf("Set %s. A key converts when it is next created or loaded from a dump. Lookups in it then take a little longer.", strings.Join(wanted, " and "))
	for _, n := range e.nodes {
		f.Commands = append(f.Commands, e.shell.configSet(n.Addr, changes...)...)
	}
	return f
}
