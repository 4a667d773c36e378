package main

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// contender is a command line, and how to tell that it did its work.
type contender struct {
	name string
	args []string
	// before, if set, prepares a run, outside its time.
	before func(*contender) error
	check  func(outcome) error
	// absent says why the contender cannot run, if it cannot.
	absent string

	// outcome is set by [rig.race]: median times, and the highest peak.
	outcome
}

// race runs the contenders in turn, again and again, so that a noisy minute falls on all alike.
func (r *rig) race(contenders ...*contender) error {
	walls, cpus := map[*contender][]time.Duration{}, map[*contender][]time.Duration{}
	for range r.runs {
		for _, c := range contenders {
			if c.absent != "" {
				continue
			}
			result, err := r.runOnce(c)
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			walls[c], cpus[c] = append(walls[c], result.wall), append(cpus[c], result.serverCPU)
			c.outcome = outcome{wall: median(walls[c]), serverCPU: median(cpus[c]), peak: max(c.peak, result.peak)}
		}
	}
	return nil
}

func (r *rig) runOnce(c *contender) (outcome, error) {
	if c.before != nil {
		if err := c.before(c); err != nil {
			return outcome{}, err
		}
	}
	result, err := r.execute(r.ctx, c.args...)
	if err == nil {
		err = c.check(result)
	}
	return result, err
}

// timeEach gives a row to each of some commands that have no peer.
func (r *rig) timeEach(contenders ...*contender) error {
	if err := r.race(contenders...); err != nil {
		return err
	}
	for _, c := range contenders {
		r.out.add(timed(c))
	}
	return nil
}

func median[T cmp.Ordered](values []T) T { return percentile(values, 50) }

func percentile[T cmp.Ordered](values []T, percent int) T {
	return slices.Sorted(slices.Values(values))[(len(values)-1)*percent/100]
}

func (r *rig) rdtop(name string, check func(outcome) error, args ...string) *contender {
	return &contender{name: name, args: append([]string{r.tools.rdtop}, args...), check: check}
}

// peer is a shell script, in which $1 is redis-cli and $2 the server's URL. more follows as $3 and on.
func (r *rig) peer(name, script string, check func(outcome) error, more ...string) *contender {
	c := &contender{name: name, check: check, args: append([]string{"sh", "-ec", script, "sh", r.tools.cli, "redis://" + r.server.Addr}, more...)}
	if !r.tools.modernCLI && strings.Contains(script, "--count") {
		c.absent = "needs redis-cli 7.4"
	}
	return c
}

// adds checks that the numbers which a pattern finds in the output add up.
func adds(pattern string, want int64) func(outcome) error {
	return func(result outcome) error {
		var sum int64
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(result.text(), -1) {
			n, _ := strconv.ParseInt(match[1], 10, 64)
			sum += n
		}
		return expect(pattern, sum, want)
	}
}

func contains(text, want string) error {
	if !strings.Contains(text, want) {
		return fmt.Errorf("no %q in %.300q", want, text)
	}
	return nil
}
