// Package diktat is a client for Diktat servers: the generated stubs, with retries and stream
// resumption.
package diktat

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"time"

	diktatv1 "diktat.example/diktat/gen/diktat/v1"
)

// Options hold a client's credentials and retry settings. The zero value is usable.
type Options struct {
	// TLS turns on TLS. An empty config trusts the system's authorities.
	TLS *tls.Config
	// APIKey is for a server that creates matches only for known keys.
	APIKey string
	// PlayerKey is a player's key: for the ladder, and to be seated under that name.
	PlayerKey string
	// AttemptTimeout is how long to wait for one answer before trying again. Default: 10 seconds.
	AttemptTimeout time.Duration
	// Patience is how long to go on retrying one call or one outage. Default: 2 minutes.
	// A negative value never retries.
	Patience time.Duration
	// OnRetry is called with each error that is about to be retried.
	OnRetry func(*Error)
}

// A Client calls one server. It is safe for concurrent use.
//
// Every call through the four services carries its metadata, and fails with an [*Error] or with its
// context's error. A unary call also gets a request id or a new token where it has none, and is
// retried with them, so it takes effect once.
type Client struct {
	Lobby   diktatv1.LobbyServiceClient
	Play    diktatv1.PlayServiceClient
	Players diktatv1.PlayerServiceClient
	Ladder  diktatv1.LadderServiceClient

	caller caller
}

// NewClient returns a client of the server at HOST:PORT. It connects on first use.
func NewClient(address string, options Options) (*Client, error) {
	options.AttemptTimeout = cmp.Or(options.AttemptTimeout, 10*time.Second)
	options.Patience = cmp.Or(options.Patience, 2*time.Minute)
	connection := &connection{address: address, tls: options.TLS}
	if _, err := connection.getConn(); err != nil {
		return nil, err
	}
	return newClient(caller{connection: connection, options: options, queued: new(queuedSeats)}), nil
}

func newClient(c caller) *Client {
	return &Client{
		Lobby:   diktatv1.NewLobbyServiceClient(c),
		Play:    diktatv1.NewPlayServiceClient(c),
		Players: diktatv1.NewPlayerServiceClient(c),
		Ladder:  diktatv1.NewLadderServiceClient(c),
		caller:  c,
	}
}

// WithToken returns a client on the same connection that calls as a seat or a host.
func (c *Client) WithToken(token string) *Client {
	caller := c.caller
	caller.token = token
	return newClient(caller)
}

// WithPlayerKey returns a client on the same connection that calls as a player.
func (c *Client) WithPlayerKey(key string) *Client {
	caller := c.caller
	caller.options.PlayerKey = key
	return newClient(caller)
}

// Close ends the connection, for every client that shares it. Bots that wait in the queue leave it.
func (c *Client) Close() error {
	c.caller.queued.leaveAll()
	return c.caller.connection.close()
}

// NewToken returns a secret fit for a seat's or a host's token. Make one yourself to save it
// before joining.
func NewToken() string {
	return rand.Text() + rand.Text()
}
