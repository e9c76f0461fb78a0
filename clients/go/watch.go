package diktat

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"google.golang.org/protobuf/proto"

	diktatv1 "diktat.example/diktat/gen/diktat/v1"
)

const stableStreamTime = time.Second

// A Watch is a viewer's stream, which outlives disconnects and restarts: each update comes once,
// in order. It is for one goroutine.
type Watch struct {
	client       *Client
	request      *diktatv1.WatchRequest
	newestCursor uint32
	match        *diktatv1.MatchInfo
}

// Watch follows a match: as a seat if the client has its token, and otherwise as a spectator.
func (c *Client) Watch(request *diktatv1.WatchRequest) *Watch {
	return &Watch{client: c, request: proto.CloneOf(request)}
}

// Cursor returns the cursor of the last update yielded.
func (w *Watch) Cursor() uint32 { return w.request.GetAfterCursor() }

// CaughtUp reports whether no later update is known to exist. Until then, prompts are history.
func (w *Watch) CaughtUp() bool { return w.Cursor() >= w.newestCursor }

// Match returns the latest match information received.
func (w *Watch) Match() *diktatv1.MatchInfo { return w.match }

// Items yields what the stream says until the match is over, or else ends with one error.
//
// Each connection starts with an Opened item. Leaving the loop closes the stream. If the server is
// restored from a backup, the error is CURSOR_AHEAD: forget what the watch said, and make a new one.
func (w *Watch) Items(ctx context.Context) iter.Seq2[*diktatv1.StreamItem, error] {
	return func(yield func(*diktatv1.StreamItem, error) bool) {
		var retryBackoff backoff
		for {
			var openedAt time.Time
			cursor := w.Cursor()
			err := w.connect(ctx, func(item *diktatv1.StreamItem) bool {
				if item.GetOpened() != nil {
					openedAt = time.Now()
				}
				return yield(item, nil)
			})
			if err == nil {
				return
			}
			// A stream that breaks as soon as it opens is still the same outage.
			if w.Cursor() > cursor || !openedAt.IsZero() && time.Since(openedAt) > stableStreamTime {
				retryBackoff = backoff{}
			}
			if err := retryBackoff.waitOrFail(ctx, err, w.client.caller.options); err != nil {
				yield(nil, err)
				return
			}
		}
	}
}

// connect makes one Watch call. It returns nil once the match is over or yield returns false.
func (w *Watch) connect(ctx context.Context, yield func(*diktatv1.StreamItem) bool) error {
	call, cancelCall := context.WithCancel(ctx)
	defer cancelCall()
	// The watchdog runs only while reading, so a slow consumer is not taken for a dead server.
	idleTimeout := w.client.caller.options.AttemptTimeout
	watchdog := time.AfterFunc(idleTimeout, cancelCall)
	defer watchdog.Stop()

	stream, err := w.client.Play.Watch(call, proto.CloneOf(w.request))
	for err == nil {
		var response *diktatv1.WatchResponse
		response, err = stream.Recv()
		watchdog.Stop()
		for _, item := range response.GetItems() {
			w.newestCursor = max(w.newestCursor, item.GetUpdate().GetCursor(), item.GetOpened().GetLatestCursor())
			if interval := item.GetOpened().GetHeartbeatInterval(); interval != nil {
				idleTimeout = 2 * interval.AsDuration()
			}
		}
		for _, item := range response.GetItems() {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			w.handleItem(item)
			if !yield(item) {
				return nil
			}
		}
		watchdog.Reset(idleTimeout)
	}

	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case call.Err() != nil:
		w.client.caller.connection.drop()
		return newUnavailableError(fmt.Sprintf("no heartbeat for %v", idleTimeout))
	case !errors.Is(err, io.EOF):
		return err
	case isOver(w.match):
		return nil
	default:
		return newUnavailableError("the stream ended before the match")
	}
}

func isOver(match *diktatv1.MatchInfo) bool {
	state := match.GetState()
	return state == diktatv1.MatchState_MATCH_STATE_FINISHED || state == diktatv1.MatchState_MATCH_STATE_ABORTED
}

func (w *Watch) handleItem(item *diktatv1.StreamItem) {
	switch kind := item.GetKind().(type) {
	case *diktatv1.StreamItem_Update:
		w.request.AfterCursor = kind.Update.GetCursor()
		w.request.AfterTag = kind.Update.GetTag()
	case *diktatv1.StreamItem_Opened:
		w.match = kind.Opened.GetMatch()
	case *diktatv1.StreamItem_Match:
		w.match = kind.Match
	}
}
