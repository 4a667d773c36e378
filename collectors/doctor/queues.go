package doctor

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/vitals"
)

// depthsKept is how many soundings a queue is judged over.
const depthsKept = 6

// soundEach measures each sorted set that looks like a delay queue, and returns those whose
// scores are times. Without CLIENT NO-TOUCH this resets their idle times: there is no other way.
func (d *Doctor) soundEach(ctx context.Context, candidates []keyspace.Record, earlier []queue) ([]queue, error) {
	var queues []queue
	for _, r := range candidates {
		if r.Type != keyspace.SortedSet {
			continue
		}
		now, isQueue, err := d.sound(ctx, r.Key())
		if err != nil {
			return nil, err
		}
		if !isQueue {
			continue
		}
		var depths []depth
		if at := slices.IndexFunc(earlier, func(q queue) bool { return q.Key() == r.Key() }); at >= 0 {
			depths = earlier[at].depths
			// Soundings too close together would not show it draining.
			if now.at.Sub(earlier[at].now().at) < vitals.Interval*3/4 {
				queues = append(queues, earlier[at])
				continue
			}
		}
		queues = append(queues, queue{r, slices.Concat(depths[max(0, len(depths)+1-depthsKept):], []depth{now})})
	}
	return queues, nil
}

func (d *Doctor) sound(ctx context.Context, key keyspace.Key) (now depth, isQueue bool, err error) {
	site, err := d.topology.Site(key)
	if err != nil {
		return depth{}, false, err
	}
	oldest := redis.NewZSliceCmd(ctx, "zrange", string(key.Name), 0, 0, "withscores")
	if err := site.Try(ctx, oldest); err != nil || len(oldest.Val()) == 0 {
		return depth{}, false, err
	}
	score := oldest.Val()[0].Score
	perMilli, isTime := unitsPerMilli(score)
	if !isTime {
		return depth{}, false, nil
	}
	clock, _ := site.Node.Last().Clock()
	cutoff := float64(clock-overdueAfter.Milliseconds()) * perMilli
	overdue := redis.NewIntCmd(ctx, "zcount", string(key.Name), "-inf", strconv.FormatFloat(cutoff, 'f', 0, 64))
	if err := site.Try(ctx, overdue); err != nil || overdue.Err() != nil {
		return depth{}, false, err
	}
	return depth{at: time.Now(), overdue: overdue.Val(), late: time.Duration(float64(clock)-score/perMilli) * time.Millisecond}, true, nil
}

// unitsPerMilli recognises a Unix time from 2014 to 2096: in seconds, in milliseconds, or in
// BullMQ's 4096ths of one.
func unitsPerMilli(score float64) (float64, bool) {
	for _, unit := range []float64{0.001, 1, 4096} {
		if millis := score / unit; millis > 1.4e12 && millis < 4e12 {
			return unit, true
		}
	}
	return 0, false
}
