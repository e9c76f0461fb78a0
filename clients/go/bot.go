package diktat

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	diktatv1 "diktat.example/diktat/gen/diktat/v1"
)

// An action within this time of the last response skips the history check, since no restore is that
// fast.
const historyCheckSkipTime = 250 * time.Millisecond

var errNoChoose = errors.New("diktat: Bot.Choose must not be nil")

// A Bot plays a seat. Only Choose is required.
type Bot struct {
	// Choose answers a prompt. The choices' default action is always legal. It may return an
	// offer instead, and is then asked again once that is answered, or after 2 seconds.
	Choose func(*diktatv1.Choices, *diktatv1.View) *diktatv1.Action
	// Accepts answers an offer, in or out of turn: yes, or no and perhaps a counter-offer. A bot
	// with neither this nor Trade declines them all.
	Accepts func(*diktatv1.View, *diktatv1.OpenOffer) (yes bool, counter *diktatv1.Offer)
	// Hear receives each of the seat's events from the first, with the view after it, and may talk.
	Hear func(*diktatv1.View, *diktatv1.Event) *Talk
	// Trade may offer, accept, decline or withdraw, or return nil. It is asked after each change,
	// and before Choose.
	Trade func(*diktatv1.View) *diktatv1.Action
	// OnTradeRefused receives the error of a rejected trade action. Play continues.
	OnTradeRefused func(*Error)
	// OnUpdate sees every update from the first, in order.
	OnUpdate func(*diktatv1.Update)
	// OnRestart is called after the server is restored from a backup. Discard all state from Hear and
	// OnUpdate: they receive the match again from the first update, and it may differ.
	OnRestart func()
}

// RunBot plays the seat whose token the client has until the match is over, and returns the match.
//
// It may be called in the lobby or in mid-game. It answers only the newest prompt, and takes the
// seat back from a house bot that stood in. An illegal answer from Choose ends it with the refusal,
// and a panic in the bot is the caller's. If the seat still waits in the queue then, it is freed.
func (c *Client) RunBot(ctx context.Context, matchID string, bot Bot) (*diktatv1.MatchInfo, error) {
	if bot.Choose == nil {
		return nil, errNoChoose
	}
	seat := &queuedSeat{client: c, matchID: matchID}
	return runBot(ctx, seat, bot)
}

func runBot(ctx context.Context, seat *queuedSeat, bot Bot) (*diktatv1.MatchInfo, error) {
	defer seat.leave()
	for {
		run := botRun{client: seat.client, matchID: seat.matchID, bot: bot}
		run.limits.lastOfferIDs = map[string]uint32{}
		match, err := run.playMatch(ctx, seat)
		if !isHistoryLost(err) {
			return match, err
		}
		if bot.OnRestart != nil {
			bot.OnRestart()
		}
	}
}

// A botRun plays one history of a match.
type botRun struct {
	client           *Client
	matchID          string
	bot              Bot
	seat             string
	lastActionCursor uint32
	lastResponseTime time.Time
	limits           tradeLimits
	talkingSince     time.Time        // Zero if the bot has not talked since it last caught up.
	pendingUpdate    *diktatv1.Update // The newest update, until the bot has responded to it.
}

func (r *botRun) playMatch(ctx context.Context, queued *queuedSeat) (*diktatv1.MatchInfo, error) {
	watch := r.client.Watch(&diktatv1.WatchRequest{MatchId: r.matchID})
	for {
		timedOut, err := r.readStream(ctx, watch, queued)
		if err != nil {
			return nil, err
		}
		if !timedOut {
			return watch.Match(), nil
		}
	}
}

// readStream reads the stream to its end, or until the wait for replies to the seat's offers times
// out. The next call then resumes the stream, and its first item triggers the move.
func (r *botRun) readStream(ctx context.Context, watch *Watch, queued *queuedSeat) (timedOut bool, err error) {
	readCtx, cancelRead := context.WithCancel(ctx)
	defer cancelRead()
	offerTimer := time.AfterFunc(offerWait, cancelRead)
	offerTimer.Stop()
	defer offerTimer.Stop()
	for item, err := range watch.Items(readCtx) {
		offerTimer.Stop()
		if errors.Is(err, context.Canceled) && ctx.Err() == nil {
			return true, nil
		}
		if err != nil {
			return false, err
		}
		if err := r.handleItem(ctx, item, watch.Match(), queued); err != nil {
			return false, err
		}
		if r.pendingUpdate == nil || !watch.CaughtUp() || watch.Cursor() < r.lastActionCursor {
			continue
		}
		wait, err := r.respondToUpdate(ctx, r.pendingUpdate)
		if err != nil {
			return false, err
		}
		if wait > 0 {
			offerTimer.Reset(wait)
		} else {
			r.pendingUpdate = nil
		}
	}
	return false, nil
}

func (r *botRun) handleItem(ctx context.Context, item *diktatv1.StreamItem, match *diktatv1.MatchInfo, queued *queuedSeat) error {
	switch kind := item.GetKind().(type) {
	case *diktatv1.StreamItem_Opened:
		if r.seat = kind.Opened.GetSeat(); r.seat == "" {
			return errors.New("diktat: RunBot needs a client with a seat's token")
		}
		// The server lost an action whose update was never received, so our cursor cannot reveal the
		// restore.
		if kind.Opened.GetLatestCursor() < r.lastActionCursor {
			return &Error{Reason: diktatv1.ErrorReason_ERROR_REASON_CURSOR_AHEAD}
		}
		queued.updateFromMatch(match)
		return r.reclaimSeat(ctx, match)
	case *diktatv1.StreamItem_Match:
		queued.updateFromMatch(match)
		return r.reclaimSeat(ctx, match)
	case *diktatv1.StreamItem_Update:
		queued.setWaiting(false)
		r.pendingUpdate = kind.Update
		r.limits.recordPrompt(kind.Update.GetPrompt(), match)
		if r.bot.OnUpdate != nil {
			r.bot.OnUpdate(kind.Update)
		}
		r.dispatchEvents(ctx, kind.Update, match)
	}
	return nil
}

// respondToUpdate trades and moves. If it defers the move, it returns how long to wait for replies
// to the seat's offers.
func (r *botRun) respondToUpdate(ctx context.Context, update *diktatv1.Update) (time.Duration, error) {
	r.talkingSince = time.Time{}
	view := update.GetView()
	if r.bot.Trade != nil {
		if tradeAction := r.bot.Trade(view); tradeAction != nil {
			if done, err := r.submitTrade(ctx, tradeAction, update); done {
				return 0, err
			}
		}
	}
	for _, offer := range view.GetOffers() {
		if offer.GetReceiver() == r.seat && (r.bot.Accepts != nil || r.bot.Trade == nil) {
			if done, err := r.answerOffer(ctx, offer, update); done {
				return 0, err
			}
		}
	}
	if update.GetPrompt() == nil {
		return 0, nil
	}
	if wait := r.limits.getWaitTime(view); wait > 0 {
		return wait, nil
	}
	return 0, r.playMove(ctx, update)
}

// playMove submits the action from Choose, and calls Choose again after a rejected trade.
func (r *botRun) playMove(ctx context.Context, update *diktatv1.Update) error {
	choices := update.GetPrompt().GetChoices()
	for {
		action := r.bot.Choose(choices, update.GetView())
		if action == nil {
			return errors.New("diktat: Choose returned nil, and not an action")
		}
		if isTrade(action) && !r.limits.tryCountTrade() {
			action = choices.GetDefaultAction()
		}
		if !isTrade(action) {
			rejection, err := r.submitAction(ctx, action, update)
			if rejection != nil {
				return rejection
			}
			return err
		}
		if done, err := r.submitTradeAndWait(ctx, action, update); done {
			return err
		}
	}
}

// submitAction sends action and returns its rejection, or nil if it succeeded or update is stale.
func (r *botRun) submitAction(ctx context.Context, action *diktatv1.Action, update *diktatv1.Update) (*Error, error) {
	response, err := r.client.Play.Act(ctx, &diktatv1.ActRequest{
		MatchId:  r.matchID,
		PromptId: update.GetPrompt().GetId(),
		Action:   action,
	}, precondition{check: func(ctx context.Context, retry bool) error {
		if !retry && time.Since(r.lastResponseTime) < historyCheckSkipTime {
			return nil
		}
		return r.checkHistory(ctx, update)
	}})
	if err == nil {
		r.lastActionCursor, r.lastResponseTime = response.GetCursor(), time.Now()
		return nil, nil
	}
	rejection, ok := errors.AsType[*Error](err)
	if !ok || rejection.Retryable || isHistoryLost(err) {
		return nil, err
	}
	if isSeatInactive(rejection) {
		return nil, nil
	}
	latest, err := r.client.Play.GetView(ctx, &diktatv1.GetViewRequest{MatchId: r.matchID})
	if err != nil || latest.GetUpdate().GetCursor() != update.GetCursor() || latest.GetUpdate().GetTag() != update.GetTag() {
		return nil, err
	}
	return rejection, nil
}

// checkHistory fails with CURSOR_AHEAD if the server no longer has the update. A restored match
// uses the same prompt ids again, so an answer to the lost one could be played in it.
func (r *botRun) checkHistory(ctx context.Context, update *diktatv1.Update) error {
	timeout := r.client.caller.options.AttemptTimeout
	call, cancelCall := context.WithCancel(ctx)
	defer cancelCall()
	defer time.AfterFunc(timeout, cancelCall).Stop()
	stream, err := r.client.Play.Watch(call, &diktatv1.WatchRequest{
		MatchId:     r.matchID,
		AfterCursor: update.GetCursor(),
		AfterTag:    update.GetTag(),
	})
	if err == nil {
		_, err = stream.Recv()
	}
	switch {
	case err == nil, ReasonOf(err) == diktatv1.ErrorReason_ERROR_REASON_LIMIT_REACHED:
		return nil // A bot that has no stream to spare must still play.
	case call.Err() != nil && ctx.Err() == nil:
		r.client.caller.connection.drop()
		return newUnavailableError(fmt.Sprintf("no answer for %v", timeout))
	}
	return err
}

func isHistoryLost(err error) bool {
	return ReasonOf(err) == diktatv1.ErrorReason_ERROR_REASON_CURSOR_AHEAD
}

func (r *botRun) reclaimSeat(ctx context.Context, match *diktatv1.MatchInfo) error {
	isReclaimable := func(info *diktatv1.SeatInfo) bool { return info.GetSeat() == r.seat && info.GetReclaimable() }
	if !slices.ContainsFunc(match.GetSeats(), isReclaimable) {
		return nil
	}
	_, err := r.client.Play.ReclaimSeat(ctx, &diktatv1.ReclaimSeatRequest{MatchId: r.matchID})
	if isSeatInactive(err) {
		return nil
	}
	return err
}

// isSeatInactive reports whether err means that the seat cannot act. The stream then reports its
// state.
func isSeatInactive(err error) bool {
	switch ReasonOf(err) {
	case diktatv1.ErrorReason_ERROR_REASON_GAME_OVER,
		diktatv1.ErrorReason_ERROR_REASON_SEAT_HELD_BY_BOT,
		diktatv1.ErrorReason_ERROR_REASON_SEAT_GIVEN_UP:
		return true
	}
	return false
}
