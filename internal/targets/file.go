package targets

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/rdtop/rdtop/collectors/keyspace"
	"github.com/rdtop/rdtop/collectors/server"
)

const fileVersion = 1

// validName cannot match an address, a URL or a path, so those work even if the file is broken.
var validName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_-]*$`)

type file struct {
	Version int              `toml:"version"`
	Targets map[string]entry `toml:"targets"`
}

type entry struct {
	Settings
	URL         string        `toml:"url"`
	Sentinel    string        `toml:"sentinel"`
	Master      string        `toml:"master"`
	DB          *int          `toml:"db"`
	Password    server.Secret `toml:"password"`
	PasswordEnv string        `toml:"password_env"`
	Protected   []string      `toml:"protected"`
}

// Path returns where the file of named targets is.
func Path() string {
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "rdtop", "targets.toml")
}

// Lookup returns the target that the file at path lists under a name.
func Lookup(path, name string) (target server.Target, found bool, err error) {
	if !validName.MatchString(name) {
		return target, false, nil
	}
	entries, err := read(path)
	if err != nil {
		return target, false, fmt.Errorf("%s: %w", path, err)
	}
	entry, found := entries[name]
	if !found {
		return target, false, nil
	}
	if target, err = entry.target(filepath.Dir(path)); err != nil {
		return target, false, fmt.Errorf("%s: target %s: %w", path, name, err)
	}
	target.Name = name
	return target, true, nil
}

func read(path string) (map[string]entry, error) {
	content := file{Version: fileVersion}
	meta, err := toml.DecodeFile(path, &content)
	var syntax toml.ParseError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case errors.As(err, &syntax):
		// The parser's own message quotes the text, which may be a password.
		return nil, fmt.Errorf("line %d is not valid TOML: write UTF-8, each key once, and text in 'single quotes'", syntax.Position.Line)
	case err != nil:
		return nil, err
	case content.Version != fileVersion:
		return nil, fmt.Errorf("this rdtop reads version %d, not %d", fileVersion, content.Version)
	case len(meta.Undecoded()) > 0:
		// A misspelt read_only must not leave a server open to writes.
		return nil, fmt.Errorf("unknown key %s", meta.Undecoded()[0])
	}
	for name := range content.Targets {
		if !validName.MatchString(name) {
			return nil, fmt.Errorf("the name %q may hold only letters, digits, - and _", name)
		}
	}
	return content.Targets, nil
}

func (e entry) target(dir string) (target server.Target, err error) {
	switch {
	case (e.URL == "") == (e.Sentinel+e.Master == ""):
		err = errors.New("give either url, or sentinel and master")
	case e.DB != nil && *e.DB < 0:
		err = errors.New("db must be 0 or more")
	case e.URL != "":
		target, err = server.ParseTarget(e.URL)
	default:
		target, err = ThroughSentinel(e.Sentinel, e.Master)
	}
	if err != nil {
		return target, err
	}
	if e.DB != nil {
		target.DB = keyspace.Some(*e.DB)
	}
	target.Password = cmp.Or(server.Secret(os.Getenv(e.PasswordEnv)), e.Password, target.Password)
	for _, spelt := range e.Protected {
		prefix, err := protectedPrefix(spelt)
		if err != nil {
			return target, err
		}
		target.Protected = append(target.Protected, prefix)
	}
	return target, e.Apply(&target, dir)
}

// protectedPrefix never lets a wildcard pass as literal text, which would protect nothing.
func protectedPrefix(spelt string) (keyspace.Name, error) {
	switch prefix := strings.TrimRight(spelt, "*"); {
	case prefix == "":
		return "", errors.New("an empty protected prefix covers every key: use read_only = true")
	case keyspace.HasWildcard(prefix):
		return "", fmt.Errorf(`protected takes prefixes, and %q is a glob or a group; write a literal * as \x2a and < as \x3c`, spelt)
	default:
		return keyspace.ParseName(prefix), nil
	}
}
