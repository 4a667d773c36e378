package keyspace

import (
	"cmp"
	"math/bits"
	"slices"
	"time"
)

// Detail describes the keys that were seen. Its counts are never scaled: read them as shares.
type Detail struct {
	// TTL spreads the keys that have one over [AgeBands].
	TTL Spread
	// LongestTTL is in milliseconds.
	LongestTTL int64
	// ExpiresAt is the range of expiry times, in Unix milliseconds.
	ExpiresAt Range
	// IDs is the range of the number in a group whose only placeholder is one <n>.
	IDs Range
	// Idle spreads the sampled keys over [AgeBands], and Frequency over [FrequencyBands].
	Idle, Frequency Spread
	// Forms holds each pair of type and encoding, the commonest first.
	Forms []Form
}

// Form is the keys of one type and encoding.
type Form struct {
	Type     Type
	Encoding string
	// Seen counts every key known to have this form, and so favours large keys.
	Seen int64
	// Bytes, Elements and Largest cover only sampled keys; Bytes.Count is their number.
	Bytes, Elements, Largest Range
}

// maxForms bounds the forms of a group, since modules may add any number of types.
const maxForms = 24

// Spread counts keys by band.
type Spread [8]int64

// The labels of a spread's bands.
var (
	AgeBands       = [len(Spread{})]string{"<1m", "<10m", "<1h", "<1d", "<7d", "<30d", "<1y", "1y+"}
	FrequencyBands = [len(Spread{})]string{"0-1", "2-3", "4-7", "8-15", "16-31", "32-63", "64-127", "128+"}
)

const (
	minuteMillis = int64(time.Minute / time.Millisecond)
	dayMillis    = 24 * 60 * minuteMillis
)

var ageLimits = [...]int64{minuteMillis, 10 * minuteMillis, 60 * minuteMillis, dayMillis, 7 * dayMillis, 30 * dayMillis, 365 * dayMillis}

// Total returns the number of keys in the spread; it is 0 where the figure is unknown.
func (s Spread) Total() (total int64) {
	for _, keys := range s {
		total += keys
	}
	return total
}

func (s *Spread) addAge(millis int64) {
	band := 0
	for band < len(ageLimits) && millis >= ageLimits[band] {
		band++
	}
	s[band]++
}

// Range sums up some figures. Min and Max mean nothing while Count is 0.
type Range struct {
	Count, Min, Max int64
	Sum             float64
}

// Mean returns the average, or 0 of no figures.
func (r Range) Mean() float64 { return r.Sum / float64(max(r.Count, 1)) }

func (r *Range) add(value int64) { r.merge(Range{1, value, value, float64(value)}) }

func (r *Range) merge(o Range) {
	if r.Count == 0 {
		*r = o
	} else if o.Count > 0 {
		*r = Range{r.Count + o.Count, min(r.Min, o.Min), max(r.Max, o.Max), r.Sum + o.Sum}
	}
}

// TypeShare is one type's share of some keys, from 0 to 1.
type TypeShare struct {
	Type  Type
	Share float64
}

// Types returns the share of each type, the largest first. It goes by the fair sample, or
// where there is none by the keys whose type happens to be known.
func (d Detail) Types() []TypeShare {
	sampled := slices.ContainsFunc(d.Forms, func(f Form) bool { return f.Bytes.Count > 0 })
	keys, total := map[Type]int64{}, int64(0)
	for _, form := range d.Forms {
		count := form.Seen
		if sampled {
			count = form.Bytes.Count
		}
		keys[form.Type] += count
		total += count
	}
	var shares []TypeShare
	for name, count := range keys {
		shares = append(shares, TypeShare{name, float64(count) / float64(total)})
	}
	slices.SortFunc(shares, func(a, b TypeShare) int { return cmp.Or(cmp.Compare(b.Share, a.Share), cmp.Compare(a.Type, b.Type)) })
	return shares
}

func (d *Detail) add(r *Record) {
	if r.HasTTL() {
		d.TTL.addAge(r.TTL)
		d.LongestTTL = max(d.LongestTTL, r.TTL)
		d.ExpiresAt.add(r.ExpiresAt)
	}
	if r.Sampled && r.Idle.Known {
		d.Idle.addAge(r.Idle.Value.Milliseconds())
	}
	if r.Sampled && r.Frequency.Known {
		d.Frequency[bits.Len8(r.Frequency.Value>>1)]++
	}
	if r.Type == "" {
		return
	}
	form := d.form(r.Type, r.Encoding)
	if form == nil {
		return
	}
	form.Seen++
	if !r.Sampled {
		return
	}
	form.Bytes.add(r.Bytes)
	if r.Elements.Known {
		form.Elements.add(r.Elements.Value)
	}
	if r.Largest.Known {
		form.Largest.add(r.Largest.Value)
	}
}

// form finds or makes a form, and is nil when there is no room for another.
func (d *Detail) form(name Type, encoding string) *Form {
	for i := range d.Forms {
		if form := &d.Forms[i]; form.Encoding == encoding && form.Type == name {
			return form
		}
	}
	if len(d.Forms) == maxForms {
		return nil
	}
	d.Forms = append(d.Forms, Form{Type: name, Encoding: encoding})
	return &d.Forms[len(d.Forms)-1]
}

func (d *Detail) merge(o *Detail) {
	for band := range d.TTL {
		d.TTL[band] += o.TTL[band]
		d.Idle[band] += o.Idle[band]
		d.Frequency[band] += o.Frequency[band]
	}
	d.LongestTTL = max(d.LongestTTL, o.LongestTTL)
	d.ExpiresAt.merge(o.ExpiresAt)
	d.IDs.merge(o.IDs)
	for _, other := range o.Forms {
		if form := d.form(other.Type, other.Encoding); form != nil {
			form.Seen += other.Seen
			form.Bytes.merge(other.Bytes)
			form.Elements.merge(other.Elements)
			form.Largest.merge(other.Largest)
		}
	}
}
