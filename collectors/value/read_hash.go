package value

import (
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdtop/rdtop/collectors/server"
)

// noSuchField is HPEXPIRETIME's answer for a field that has expired.
const noSuchField = -2

func (r *reader) readHash() error {
	reading, err := r.info("server")
	if err != nil {
		return err
	}
	if !FeaturesOf(reading.Info).FieldTTLs {
		return r.scan("hscan", 2, func(pairs []string) error { return r.emit(Part{HashFields, pairs}) })
	}
	if r.mayShrink, err = r.anyFieldExpires(); err != nil {
		return err
	}
	live := false
	err = r.scan("hscan", 2, func(pairs []string) error {
		args := append(make([]any, 0, 4+len(pairs)/2), "hpexpiretime", r.key, "fields", len(pairs)/2)
		for i := 0; i < len(pairs); i += 2 {
			args = append(args, pairs[i])
		}
		expiries := redis.NewIntSliceCmd(r.ctx, args...)
		if err := r.ask(expiries); err != nil {
			return err
		}
		if len(expiries.Val()) != len(pairs)/2 {
			return ErrVanished
		}
		parts := hashParts(pairs, expiries.Val())
		live = live || len(parts) > 0
		return r.emit(parts...)
	})
	if err == nil && !live {
		return ErrVanished
	}
	return err
}

// hashParts sorts fields by whether they expire, reusing pairs. There is an expiry for each pair.
func hashParts(pairs []string, expiries []int64) (parts []Part) {
	lasting, expiring := pairs[:0], []string(nil)
	for i, at := range expiries {
		switch field, value := pairs[2*i], pairs[2*i+1]; {
		case at > 0:
			expiring = append(expiring, field, value, strconv.FormatInt(at, 10))
		case at != noSuchField:
			lasting = append(lasting, field, value)
		}
	}
	if len(lasting) > 0 {
		parts = append(parts, Part{HashFields, lasting})
	}
	if len(expiring) > 0 {
		parts = append(parts, Part{ExpiringFields, expiring})
	}
	return parts
}

// anyFieldExpires reports whether any field on the server has a TTL or has ever expired. No
// command says that of one hash, whose fields may well expire before they are seen.
func (r *reader) anyFieldExpires() (bool, error) {
	reading, err := r.info("keyspace", "stats")
	if err != nil {
		return false, err
	}
	counted := func(info server.Info, inRedis, inValkey string) bool {
		redisCount, _ := info.Count(inRedis)
		valkeyCount, _ := info.Count(inValkey)
		return redisCount+valkeyCount > 0
	}
	for field := range reading.Info {
		if strings.HasPrefix(field, "db") && counted(reading.Info.Nested(field), "subexpiry", "keys_with_volatile_items") {
			return true, nil
		}
	}
	return counted(reading.Info, "expired_subkeys", "expired_fields"), nil
}

// info asks on the reader's own connection, which may be the only one free. Servers before
// Redis 7 take only one section.
func (r *reader) info(sections ...any) (*server.Reading, error) {
	asked, info := time.Now(), redis.NewStringCmd(r.ctx, append([]any{"info"}, sections...)...)
	if err := r.from.Exec(r.ctx, info); err != nil {
		return nil, err
	}
	return &server.Reading{Info: server.ParseInfo(info.Val()), Asked: asked, Answered: time.Now()}, info.Err()
}
