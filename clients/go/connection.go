package diktat

import (
	"crypto/tls"
	"errors"
	"sync"
	"time"

	"google.golang.org/grpc"
	grpcbackoff "google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
)

// The server tolerates a ping every 10 seconds.
const pingInterval = 15 * time.Second

// ErrClosed is the error of a call on a closed client.
var ErrClosed = errors.New("diktat: the client is closed")

// A connection is a replaceable gRPC connection, since a stream reopened on a dead one would hang
// too.
type connection struct {
	address string
	tls     *tls.Config

	mu     sync.Mutex
	conn   *grpc.ClientConn
	closed bool
}

func (l *connection) getConn() (*grpc.ClientConn, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, ErrClosed
	}
	if l.conn != nil {
		return l.conn, nil
	}
	transportCredentials := insecure.NewCredentials()
	if l.tls != nil {
		transportCredentials = credentials.NewTLS(l.tls)
	}
	// gRPC's default reconnection backoff would grow to minutes.
	retryBackoff := grpcbackoff.Config{BaseDelay: initialDelay, Multiplier: 2, Jitter: 0.2, MaxDelay: maxDelay}
	var err error
	l.conn, err = grpc.NewClient(l.address,
		grpc.WithTransportCredentials(transportCredentials),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: retryBackoff, MinConnectTimeout: 20 * time.Second}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingInterval}),
	)
	return l.conn, err
}

// drop discards the connection. Other calls on it fail as cancelled, and are retried.
func (l *connection) drop() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.conn != nil {
		_ = l.conn.Close()
		l.conn = nil
	}
}

func (l *connection) close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	conn := l.conn
	l.conn, l.closed = nil, true
	if conn == nil {
		return nil
	}
	return conn.Close()
}
