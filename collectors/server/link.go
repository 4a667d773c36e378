package server

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"os"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
)

const (
	dialTimeout = 5 * time.Second
	ioTimeout   = 10 * time.Second
	// cancelGrace lets a healthy server finish its reply, which saves the connection: at
	// maxclients there would be no other.
	cancelGrace = 100 * time.Millisecond
)

// go-redis logs to standard error, which would corrupt the screen.
func init() { logging.Disable() }

// link is one socket. go-redis speaks the protocol on it, and is given no way to open another.
type link struct {
	socket net.Conn
	client *redis.Client
	conn   *redis.Conn
}

func dialLink(ctx context.Context, target Target, addr string) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	var config *tls.Config
	if target.TLS.Enabled {
		host, _, _ := net.SplitHostPort(addr)
		var err error
		if config, err = target.TLS.config(host); err != nil {
			return nil, err
		}
	}
	socket, err := new(net.Dialer).DialContext(ctx, target.Network, addr)
	if err != nil {
		if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, os.ErrDeadlineExceeded) {
			err = errors.New("no answer: check the address and the firewall")
		}
		return nil, &LinkError{Addr: addr, Cause: err}
	}
	stream := socket
	if config != nil {
		secure := tls.Client(socket, config)
		if err := secure.HandshakeContext(ctx); err != nil {
			_ = socket.Close()
			if errors.Is(err, context.DeadlineExceeded) {
				err = errors.New("no answer to the TLS handshake: is this a TLS port?")
			}
			return nil, &LinkError{Addr: addr, Cause: err}
		}
		stream = secure
	}
	return newLink(socket, stream, addr), nil
}

func newLink(socket, stream net.Conn, addr string) *link {
	var used atomic.Bool
	client := redis.NewClient(&redis.Options{
		Addr: addr,
		Dialer: func(context.Context, string, string) (net.Conn, error) {
			if used.Swap(true) {
				return nil, net.ErrClosed
			}
			return stream, nil
		},
		// A lost reply must never lead to a replayed write.
		MaxRetries: -1, DialerRetries: 1, PoolSize: 1,
		// Anything more in the handshake raises the server's error counters.
		Protocol: 2, DisableIdentity: true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
		ReadTimeout:              ioTimeout, WriteTimeout: ioTimeout,
	})
	client.AddHook(skipHello{})
	return &link{socket: socket, client: client, conn: client.Conn()}
}

// skipHello drops go-redis's HELLO, which swallows the reply of a server at maxclients, logs
// a wrong password twice, and makes some proxies hang up.
type skipHello struct{}

func (skipHello) DialHook(next redis.DialHook) redis.DialHook { return next }

func (skipHello) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}

func (skipHello) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if commandName(cmd) == "hello" {
			return nil
		}
		return next(ctx, cmd)
	}
}

// exchange sends one pipeline and reads its replies. After an error the link is useless.
func (l *link) exchange(ctx context.Context, cmds []redis.Cmder) error {
	// go-redis does not interrupt a read, so a cancelled context closes the socket.
	answered := make(chan struct{})
	defer close(answered)
	defer context.AfterFunc(ctx, func() {
		select {
		case <-answered:
		case <-time.After(cancelGrace):
			_ = l.socket.Close()
		}
	})()

	pipeline := l.conn.Pipeline()
	_ = pipeline.BatchProcess(ctx, cmds...)
	_, _ = pipeline.Exec(context.WithoutCancel(ctx))

	first, last := cmds[0].Err(), cmds[len(cmds)-1].Err()
	switch {
	case StateOf(first) == Full, replyStarts(first, "DENIED"):
		return first
	case replyStarts(first, "NOAUTH"):
		return ErrNeedsPassword
	case last == nil || IsReply(last):
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return last
}

// alive reports whether an idle link can still be used, without sending anything.
func (l *link) alive() bool {
	raw, err := l.socket.(syscall.Conn).SyscallConn()
	if err != nil {
		return false
	}
	silent := false
	_ = raw.Control(func(fd uintptr) {
		_, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK)
		silent = errors.Is(err, syscall.EAGAIN)
	})
	return silent
}

func (l *link) close() {
	_ = l.socket.Close()
	_ = l.conn.Close()
	_ = l.client.Close()
}
