package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strings"

	"github.com/rdtop/rdtop/collectors/server"
	"github.com/rdtop/rdtop/internal/targets"
)

const (
	passwordVariable            = "REDISCLI_AUTH"
	destinationPasswordVariable = "RDTOP_TO_AUTH"
	sentinelPasswordVariable    = "RDTOP_SENTINEL_AUTH"
)

var errNotAServer = errors.New("this needs a live server, not a file")

// target returns the server that the TARGET argument, if any, and the flags name.
func (a *app) target(args []string) (server.Target, error) {
	target, err := a.connection.address(args)
	if err == nil {
		err = a.connection.apply(&target)
	}
	return target, asUsage(err)
}

// destination returns the server that --to names. The connection flags and REDISCLI_AUTH are
// the source's, so its password is never sent here.
func (a *app) destination(text string) (server.Target, error) {
	target, err := resolve(text)
	if err != nil {
		return target, asUsage(fmt.Errorf("--to: %w", err))
	}
	return a.asDestination(target), nil
}

func (a *app) asDestination(target server.Target) server.Target {
	target.Password = cmp.Or(target.Password, server.Secret(os.Getenv(destinationPasswordVariable)))
	target.SentinelPassword = server.Secret(os.Getenv(sentinelPasswordVariable))
	target.ReadOnly = target.ReadOnly || a.connection.ReadOnly
	return target
}

// storedTarget gives a target that a job stored its password and guards again.
func (a *app) storedTarget(stored server.Target) (server.Target, error) {
	target, err := withNamedSettings(stored)
	if err == nil {
		err = a.connection.apply(&target)
	}
	target.DB = stored.DB
	return target, asUsage(err)
}

// storedDestination is storedTarget for the server that a job moved keys to.
func (a *app) storedDestination(stored server.Target) (server.Target, error) {
	target, err := withNamedSettings(stored)
	return a.asDestination(target), asUsage(err)
}

// withNamedSettings adds what the file now says of a stored target. The password is taken
// only if the name still means the same address.
func withNamedSettings(stored server.Target) (server.Target, error) {
	named, found, err := targets.Lookup(targets.Path(), stored.Name)
	if found {
		stored.ReadOnly, stored.Protected = named.ReadOnly, named.Protected
		if named.Addr == stored.Addr {
			stored.Password = named.Password
		}
	}
	return stored, err
}

// resolve reads a TARGET. It gives errNotAServer for a file.
func resolve(text string) (server.Target, error) {
	if target, found, err := targets.Lookup(targets.Path(), text); found || err != nil {
		return target, err
	}
	file, err := os.Stat(text)
	switch {
	case text == "":
		return server.Target{}, errors.New("the target is empty")
	case err == nil && file.Mode().Type() == fs.ModeSocket:
		return server.SocketTarget(text)
	case err == nil || text == "-":
		return server.Target{}, errNotAServer
	case strings.ContainsAny(text, ":@") || text == "localhost" || net.ParseIP(text) != nil:
		return server.ParseTarget(text)
	case strings.Contains(text, "/"):
		return server.Target{}, err
	case strings.Contains(text, "."):
		return server.Target{}, fmt.Errorf("%s: %w; for a host, add the port, as in host:6379", text, fs.ErrNotExist)
	}
	return server.Target{}, fmt.Errorf("%s is not a command, a file or a named target; for a host, add the port, as in host:6379", text)
}

// asUsage blames the command line for an error, unless a file could not be opened.
func asUsage(err error) error {
	if err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
		return err
	}
	return usageError{err}
}
