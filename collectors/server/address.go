package server

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rdtop/rdtop/collectors/keyspace"
)

// The usual ports.
const (
	DefaultPort  = "6379"
	SentinelPort = "26379"
)

// ParseTarget reads a redis, rediss, valkey, valkeys or unix URL, host[:port], or the path
// of a socket. Its errors never quote the text, any part of which may be a password.
func ParseTarget(text string) (Target, error) {
	target := Target{Network: "tcp"}
	scheme, rest, isURL := strings.Cut(strings.TrimSpace(text), "://")
	if !isURL {
		scheme, rest = "redis", scheme
		if strings.Contains(rest, "/") && !strings.Contains(rest, ":") {
			return SocketTarget(rest)
		}
	}
	// The last @ ends the login, so that a password needs no escaping.
	if at := strings.LastIndex(rest, "@"); at >= 0 {
		user, password, hasUser := strings.Cut(rest[:at], ":")
		if !hasUser {
			user, password = "", user
		}
		target.User, target.Password, rest = unescape(user), Secret(unescape(password)), rest[at+1:]
	}
	if strings.ContainsAny(rest, "?#") {
		return Target{}, errors.New("the URL has options after ? or #: give them as flags")
	}
	switch strings.ToLower(scheme) {
	case "redis", "valkey":
	case "rediss", "valkeys":
		target.TLS.Enabled = true
	case "unix":
		socket, err := SocketTarget(rest)
		socket.User, socket.Password = target.User, target.Password
		return socket, err
	default:
		return Target{}, errors.New("a URL must start with redis://, rediss://, valkey://, valkeys:// or unix://")
	}
	address, db, _ := strings.Cut(rest, "/")
	if db != "" {
		number, err := strconv.ParseUint(db, 10, 31)
		if err != nil {
			return Target{}, errors.New("the database after / must be a number")
		}
		target.DB = keyspace.Some(int(number))
	}
	var err error
	target.Addr, err = ParseAddress(address, DefaultPort)
	return target, err
}

// SocketTarget returns the target for a unix socket.
func SocketTarget(path string) (Target, error) {
	path, err := filepath.Abs(path)
	return Target{Network: "unix", Addr: path}, err
}

// ParseAddress completes host[:port]. An IPv6 address needs brackets only before a port.
func ParseAddress(text, defaultPort string) (string, error) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = strings.Trim(text, "[]"), defaultPort
	}
	if _, err := netip.ParseAddr(host); err != nil && strings.ContainsAny(host, ":/@[], \t") {
		return "", errors.New("the address must be host or host:port")
	}
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
		return "", errors.New("the port must be a number from 1 to 65535")
	}
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), nil
}

// unescape undoes percent-encoding. Text that is not validly encoded was not encoded.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
