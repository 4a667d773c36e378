package value

import (
	"math"
	"strconv"
	"strings"
)

type streamID struct{ millis, sequence uint64 }

func parseID(text string) (id streamID, ok bool) {
	millis, sequence, _ := strings.Cut(text, "-")
	var millisErr, sequenceErr error
	id.millis, millisErr = strconv.ParseUint(millis, 10, 64)
	id.sequence, sequenceErr = strconv.ParseUint(sequence, 10, 64)
	return id, millisErr == nil && sequenceErr == nil
}

func (id streamID) String() string {
	return strconv.FormatUint(id.millis, 10) + "-" + strconv.FormatUint(id.sequence, 10)
}

func (id streamID) before(other streamID) bool {
	return id.millis < other.millis || id.millis == other.millis && id.sequence < other.sequence
}

// next returns the id after this one, unless this is the greatest there can be.
func (id streamID) next() (streamID, bool) {
	if id.sequence < math.MaxUint64 {
		return streamID{id.millis, id.sequence + 1}, true
	}
	return streamID{id.millis + 1, 0}, id.millis < math.MaxUint64
}
