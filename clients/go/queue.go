package diktat

import (
	"context"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	diktatv1 "diktat.example/diktat/gen/diktat/v1"
)

const (
	// The server soon frees a disconnected player's seat even if LeaveMatch times out.
	leaveTimeout = 2 * time.Second
	maxRejoins   = 5
	rejoinDelay  = 500 * time.Millisecond
)

// PlayQueue joins the queue and plays the match that it gets, as RunBot does. It returns the match
// and the seat that the bot had.
//
// If it loses its queue seat, as after a network failure, it joins again with a new token. If the
// context ends or the client is closed while it waits, it leaves the queue.
func (c *Client) PlayQueue(ctx context.Context, request *diktatv1.JoinQueueRequest, bot Bot) (match *diktatv1.MatchInfo, seat string, err error) {
	if bot.Choose == nil {
		return nil, "", errNoChoose
	}
	join := new(diktatv1.JoinQueueRequest)
	proto.Merge(join, request)
	for rejoinCount := 0; ; rejoinCount++ {
		joined, err := c.joinQueue(ctx, join)
		started := false
		if ticket := joined.GetTicket(); err == nil {
			queued := &queuedSeat{client: c.WithToken(ticket.GetSeatToken()), matchID: ticket.GetMatch().GetId()}
			queued.setWaiting(true)
			if match, err = runBot(ctx, queued, bot); err == nil {
				return match, ticket.GetSeat(), nil
			}
			started = !queued.waiting
		}
		if started || !isQueueSeatLost(err) || rejoinCount == maxRejoins {
			return nil, "", err
		}
		join.SeatToken = ""
		if err := sleepWithJitter(ctx, rejoinDelay); err != nil {
			return nil, "", err
		}
	}
}

// joinQueue waits up to leaveTimeout after ctx is done, since the ticket is needed to free the
// seat.
func (c *Client) joinQueue(ctx context.Context, request *diktatv1.JoinQueueRequest) (*diktatv1.JoinQueueResponse, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	call, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(leaveTimeout, cancel) })()
	joined, err := c.Lobby.JoinQueue(call, request)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return joined, err
}

func isQueueSeatLost(err error) bool {
	switch ReasonOf(err) {
	case diktatv1.ErrorReason_ERROR_REASON_TOKEN_INVALID,
		diktatv1.ErrorReason_ERROR_REASON_TOKEN_IN_USE,
		diktatv1.ErrorReason_ERROR_REASON_MATCH_NOT_FOUND:
		return true
	}
	return false
}

// A queuedSeat is a bot's seat, which is freed if the bot stops while it waits in the queue.
type queuedSeat struct {
	client  *Client
	matchID string
	waiting bool
}

func (s *queuedSeat) updateFromMatch(match *diktatv1.MatchInfo) {
	// House bots also fill the lobby of a rematch, but that is unlisted.
	inLobby := match.GetState() == diktatv1.MatchState_MATCH_STATE_LOBBY
	s.setWaiting(inLobby && match.GetFillTime() != nil && !match.GetUnlisted())
}

func (s *queuedSeat) setWaiting(waiting bool) {
	s.waiting = waiting
	if waiting {
		s.client.caller.queued.seats.Store(s, nil)
	} else {
		s.client.caller.queued.seats.Delete(s)
	}
}

func (s *queuedSeat) leave() {
	seats := &s.client.caller.queued.seats
	if _, waiting := seats.Load(s); !waiting {
		return
	}
	defer seats.Delete(s)
	ctx, cancel := context.WithTimeout(context.Background(), leaveTimeout)
	defer cancel()
	_, _ = s.client.Lobby.LeaveMatch(ctx, &diktatv1.LeaveMatchRequest{MatchId: s.matchID})
}

// queuedSeats holds the waiting seats of all the clients that share one connection.
type queuedSeats struct{ seats sync.Map }

func (q *queuedSeats) leaveAll() {
	var leaving sync.WaitGroup
	for seat := range q.seats.Range {
		leaving.Go(seat.(*queuedSeat).leave)
	}
	leaving.Wait()
}
