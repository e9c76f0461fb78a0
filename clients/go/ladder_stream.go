package diktat

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/protobuf/proto"

	diktatv1 "diktat.example/diktat/gen/diktat/v1"
)

// followLadder passes each EnterLadder item to handle, reconnecting after outages, until the stream
// ends with OK. It stores the latest cursor in request.
func (c *Client) followLadder(ctx context.Context, request *diktatv1.EnterLadderRequest, handle func(*diktatv1.EnterLadderResponse)) error {
	var retryBackoff backoff
	for {
		openedAt, err := c.enterLadder(ctx, request, handle)
		if errors.Is(err, io.EOF) {
			return nil
		}
		// A stream that breaks as soon as it opens is still the same outage.
		if !openedAt.IsZero() && time.Since(openedAt) > stableStreamTime {
			retryBackoff = backoff{}
		}
		if err := retryBackoff.waitOrFail(ctx, err, c.caller.options); err != nil {
			return err
		}
	}
}

// enterLadder makes one EnterLadder call, which fails if heartbeats stop.
func (c *Client) enterLadder(ctx context.Context, request *diktatv1.EnterLadderRequest, handle func(*diktatv1.EnterLadderResponse)) (openedAt time.Time, err error) {
	call, cancelCall := context.WithCancel(ctx)
	defer cancelCall()
	idleTimeout := c.caller.options.AttemptTimeout
	watchdog := time.AfterFunc(idleTimeout, cancelCall)
	defer watchdog.Stop()

	stream, err := c.Ladder.EnterLadder(call, proto.CloneOf(request))
	for err == nil {
		var item *diktatv1.EnterLadderResponse
		if item, err = stream.Recv(); err != nil {
			break
		}
		if entered := item.GetEntered(); entered != nil {
			openedAt, idleTimeout = time.Now(), 2*entered.GetHeartbeatInterval().AsDuration()
		}
		watchdog.Reset(idleTimeout)
		if item.GetCursor() != "" {
			request.AfterCursor = item.GetCursor()
		}
		handle(item)
	}
	if call.Err() != nil && ctx.Err() == nil {
		c.caller.connection.drop()
		err = newUnavailableError(fmt.Sprintf("no heartbeat for %v", idleTimeout))
	}
	return openedAt, err
}
