package value

const (
	// maxReply caps any budget. A reply of this size takes a server about a millisecond.
	maxReply = 1 << 20
	// maxPage bounds the server's work on small elements, and the harm when a run of large
	// ones follows them without warning.
	maxPage = 1000
	// memory is the weight that the past keeps at each reply. It is long, so that a rare large
	// element is still expected some pages later.
	memory = 0.95
)

// Pager chooses how many elements to ask for, so that a reply fits a budget. No command tells
// the size of elements before it sends them, so it starts with one and grows by half at most.
type Pager struct {
	asked           int64
	bytes, elements float64
	lastMean        float64
}

// Next returns the size of the next page: at least one element, and at most limit.
func (p *Pager) Next(budget, limit int64) int64 {
	count := min(p.asked+p.asked/2+1, limit)
	if p.elements > 0 {
		mean := max(p.bytes/p.elements, p.lastMean)
		count = min(count, int64(float64(min(budget, maxReply))/mean))
	}
	p.asked = max(count, 1)
	return p.asked
}

// Saw records a reply.
func (p *Pager) Saw(elements int, bytes int64) {
	if elements > 0 {
		p.bytes, p.elements = p.bytes*memory+float64(bytes), p.elements*memory+float64(elements)
		p.lastMean = float64(bytes) / float64(elements)
	}
}
