package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/internal/namelist"
	"github.com/rdtop/rdtop/internal/units"
)

// selectorFlags choose keys. Each value is checked as it is parsed, so that an unset shell
// variable is refused and never widens the selection.
type selectorFlags struct {
	chosen    keyspace.Selector
	names     []keyspace.Name
	nameFiles []string
}

func (f *selectorFlags) register(flags *pflag.FlagSet) {
	add := func(name, usage string, set func(string) error) {
		flags.Func(name, usage, func(text string) error {
			if text == "" {
				return errors.New("it is empty")
			}
			return set(text)
		})
	}
	s := &f.chosen
	add("prefix", "names that start with this literal `text`", appendParsed(&s.Prefixes, keyspace.ParseName))
	add("pattern", "names that match a Redis `glob`", appendParsed(&s.Patterns, keyspace.ParsePattern))
	add("group", "a `group` as scan prints it, such as 'user:<n>:tags'", f.addGroup)
	flags.Func("name", "the `key` with exactly this name", appendParsed(&f.names, keyspace.ParseName))
	add("names-from", "a `file` of names, one to a line or a CSV with a key column; - is standard input",
		appendParsed(&f.nameFiles, func(path string) string { return path }))
	add("except", "leave out names that start with this `prefix`", appendParsed(&s.Except, keyspace.ParseName))
	flags.BoolVar(&s.NoTTL, "no-ttl", false, "only keys without a TTL")
	add("type", "only keys of this `type`: string, list, set, zset, hash, stream or a module's", setOnce(&s.Type, keyspace.ParseType))
	add("idle", "only keys unused for this `duration`, such as 7d", setOnce(&s.Idle, units.AboveZero(units.ParseDuration)))
	add("min-size", "only keys of at least this `size`, such as 1MB", setOnce(&s.MinSize, units.AboveZero(units.ParseSize)))
}

func appendParsed[T any](values *[]T, parse func(string) T) func(string) error {
	return func(text string) error {
		*values = append(*values, parse(text))
		return nil
	}
}

func setOnce[T comparable](value *T, parse func(string) (T, error)) func(string) error {
	return func(text string) (err error) {
		var unset T
		if *value != unset {
			return errors.New("it can be given only once")
		}
		*value, err = parse(text)
		return err
	}
}

func (f *selectorFlags) addGroup(text string) error {
	group, err := keyspace.ParseGroup(text)
	f.chosen.Groups = append(f.chosen.Groups, keyspace.GroupRule{Group: group})
	return err
}

// given reports whether any selector flag was used.
func (f *selectorFlags) given() bool {
	return f.chosen.HasNames() || len(f.names)+len(f.nameFiles)+len(f.chosen.Except) > 0 || f.chosen.Conditions != keyspace.Conditions{}
}

// selector reads the names files, and returns what the flags choose: every key, if none was given.
func (f *selectorFlags) selector(ctx context.Context) (*keyspace.Selector, error) {
	selector := f.chosen
	if len(f.names)+len(f.nameFiles) > 0 {
		selector.Names = &keyspace.NameSet{}
	}
	for _, prefix := range slices.Concat(selector.Prefixes, selector.Except) {
		if keyspace.HasWildcard(string(prefix)) {
			fmt.Fprintf(os.Stderr, "rdtop: warning: %s is taken literally: --prefix and --except have no wildcards\n", prefix.Brief())
		}
	}
	for _, path := range f.nameFiles {
		warning, err := interruptibly(ctx, func() (string, error) { return readNames(path, selector.Names) })
		if err != nil {
			return nil, cmp.Or(ctx.Err(), asUsage(fmt.Errorf("--names-from %s: %w", path, err)))
		}
		if warning != "" {
			fmt.Fprintf(os.Stderr, "rdtop: warning: %s: %s\n", keyspace.Spell(path), warning)
		}
	}
	for _, name := range f.names {
		selector.Names.Add(name, keyspace.Maybe[int]{})
	}
	return &selector, nil
}

// noteOtherDatabases says how many rows of the names files a job on one database passes over.
func noteOtherDatabases(stderr io.Writer, names *keyspace.NameSet, db int) {
	var others int64
	for _, named := range names.All() {
		if named.Known && named.Value != db {
			others++
		}
	}
	if others > 0 {
		fmt.Fprintf(stderr, "rdtop: note: this job covers db%d; rows left out for being in another database: %s (name it with -n)\n", db, units.Count(others))
	}
}

func readNames(path string, names *keyspace.NameSet) (warning string, err error) {
	file, err := openInput(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	return namelist.Read(file, names)
}
