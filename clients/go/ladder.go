package diktat

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	diktatv1 "diktat.example/diktat/gen/diktat/v1"
)

// An Entrant plays on a ladder. Only NewBot is required.
type Entrant struct {
	// NewBot makes the bot for one match. Each match calls it on a goroutine of its own.
	NewBot func(*diktatv1.Ticket) Bot
	// OnResult receives each match's result and that of the bot's own seat. Calls are serialized.
	OnResult func(result *diktatv1.MatchResult, own *diktatv1.SeatResult)
	// Stop, once closed, leaves the ladder. The running matches are played to their end.
	Stop <-chan struct{}
}

// PlayLadder plays on a ladder as the client's player, with a new bot for each match, AtOnce at a
// time. If the context ends, it returns at once and leaves the running matches to the clock.
//
// It returns nil after Stop, MaxMatches or the ladder's end. Once it has entered, and until it is
// stopped, it waits out an outage of any length. If a bot fails or panics, or the server says
// DROPPED_OUT, it finishes its other matches and then returns that. It returns REPLACED at once,
// since the program that replaced it now plays them.
func (c *Client) PlayLadder(ctx context.Context, request *diktatv1.EnterLadderRequest, entrant Entrant) error {
	if entrant.NewBot == nil {
		return errors.New("diktat: Entrant.NewBot must not be nil")
	}
	select {
	case <-entrant.Stop:
		return nil
	default:
	}
	run := &ladderRun{client: c, entrant: entrant, request: new(diktatv1.EnterLadderRequest)}
	proto.Merge(run.request, request)
	if run.request.RequestId == "" {
		run.request.RequestId = NewToken()
	}
	return run.play(ctx)
}

type ladderRun struct {
	client  *Client
	entrant Entrant
	request *diktatv1.EnterLadderRequest

	stream            context.Context
	endStream         context.CancelFunc
	entered, stopping atomic.Bool
	reporting         sync.Mutex
	failed            sync.Once
	failure           error
}

func (r *ladderRun) play(ctx context.Context) error {
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	r.stream, r.endStream = context.WithCancel(ctx)
	go func() {
		select {
		case <-r.entrant.Stop:
			r.stop()
		case <-r.stream.Done():
		}
	}()

	var matches sync.WaitGroup
	seen := map[string]bool{}
	handle := func(item *diktatv1.EnterLadderResponse) {
		if item.GetEntered() != nil {
			r.entered.Store(true)
			// A LeaveLadder that arrived before the entry would have had no effect.
			if r.stopping.Load() {
				r.stop()
			}
		}
		if id := item.GetTicket().GetMatch().GetId(); id != "" && !seen[id] {
			seen[id] = true
			matches.Go(func() {
				if err := r.playMatch(ctx, item.GetTicket()); err != nil {
					r.recordFailure(err)
					r.stop()
				}
			})
		}
	}
	err := r.retryThroughOutages(r.stream, func() error { return r.client.followLadder(r.stream, r.request, handle) })
	if err != nil {
		r.recordFailure(err)
	}
	r.endStream()
	if ReasonOf(err) == diktatv1.ErrorReason_ERROR_REASON_REPLACED {
		abort()
	}
	matches.Wait()
	r.recordFailure(nil) // A LeaveLadder that fails from now on is too late to matter.
	return r.failure
}

func (r *ladderRun) playMatch(ctx context.Context, ticket *diktatv1.Ticket) (err error) {
	id, seat := ticket.GetMatch().GetId(), r.client.WithToken(ticket.GetSeatToken())
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("diktat: the bot of match %s panicked: %v\n%s", id, cause, debug.Stack())
		}
	}()
	err = r.retryThroughOutages(ctx, func() error {
		_, err := seat.RunBot(ctx, id, r.entrant.NewBot(ticket))
		return err
	})
	if ignoreMatchNotFound(err) != nil {
		return err
	}
	var ended *diktatv1.GetResultResponse
	err = r.retryThroughOutages(ctx, func() (err error) {
		ended, err = seat.Players.GetResult(ctx, &diktatv1.GetResultRequest{MatchId: id})
		return err
	})
	r.reporting.Lock()
	defer r.reporting.Unlock()
	for _, own := range ended.GetResult().GetSeats() {
		if own.GetSeat() == ticket.GetSeat() && r.entrant.OnResult != nil {
			r.entrant.OnResult(ended.GetResult(), own)
		}
	}
	return ignoreMatchNotFound(err)
}

// ignoreMatchNotFound returns nil if the match was erased during an outage or lost in a restore,
// and otherwise err.
func ignoreMatchNotFound(err error) error {
	if ReasonOf(err) == diktatv1.ErrorReason_ERROR_REASON_MATCH_NOT_FOUND {
		return nil
	}
	return err
}

// retryThroughOutages calls operation again whenever it exceeds the client's retry timeout.
func (r *ladderRun) retryThroughOutages(ctx context.Context, operation func() error) error {
	for {
		err := operation()
		failure, ok := errors.AsType[*Error](err)
		if !ok || !failure.Retryable || !r.entered.Load() || r.stopping.Load() {
			return err
		}
		if err := sleepWithJitter(ctx, maxDelay); err != nil {
			return err
		}
	}
}

// stop leaves the ladder. The stream then delivers any match already created, and ends.
func (r *ladderRun) stop() {
	r.stopping.Store(true)
	if !r.entered.Load() || r.stream.Err() != nil {
		return
	}
	go func() {
		_, err := r.client.Ladder.LeaveLadder(r.stream, &diktatv1.LeaveLadderRequest{LadderId: r.request.GetLadderId()})
		if err != nil && r.stream.Err() == nil {
			r.recordFailure(err)
			r.endStream()
		}
	}()
}

// recordFailure stores err if it is the first failure.
func (r *ladderRun) recordFailure(err error) {
	r.failed.Do(func() { r.failure = err })
}
