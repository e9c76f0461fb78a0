package diktat

import (
	"context"
	"slices"
	"time"

	diktatv1 "diktat.example/diktat/gen/diktat/v1"
)

const (
	maxConsecutiveTrades = 20
	offerWait            = 2 * time.Second
)

// tradeLimits keep one seat's trading within the limits that every bot has.
type tradeLimits struct {
	tradeCount      int
	promptID        uint32
	tradingDeadline time.Time // Zero without a clock.
	replyDeadline   time.Time
	lastOfferIDs    map[string]uint32
}

// recordPrompt resets the trade count when a prompt ends, and limits waiting on offers to half of
// the time limit.
func (t *tradeLimits) recordPrompt(prompt *diktatv1.Prompt, match *diktatv1.MatchInfo) {
	if prompt.GetId() == t.promptID {
		return
	}
	if t.promptID != 0 {
		t.tradeCount = 0
	}
	t.promptID = prompt.GetId()
	if limit := match.GetTimeLimit(); limit != nil {
		t.tradingDeadline = time.Now().Add(limit.AsDuration() / 2)
	}
}

// tryCountTrade increments the trade count, and reports whether it is within the limit.
func (t *tradeLimits) tryCountTrade() bool {
	t.tradeCount++
	return t.tradeCount <= maxConsecutiveTrades
}

// markOfferSeen records offer, and reports whether it is new.
func (t *tradeLimits) markOfferSeen(offer *diktatv1.OpenOffer) bool {
	seen := t.lastOfferIDs[offer.GetMaker()] == offer.GetOfferId()
	t.lastOfferIDs[offer.GetMaker()] = offer.GetOfferId()
	return !seen
}

// getWaitTime returns how long to defer the move, which would cancel the seat's open offers.
func (t *tradeLimits) getWaitTime(view *diktatv1.View) time.Duration {
	own := func(offer *diktatv1.OpenOffer) bool { return offer.GetMaker() == view.GetViewer() }
	if !slices.ContainsFunc(view.GetOffers(), own) {
		return 0
	}
	if !t.tradingDeadline.IsZero() && t.tradingDeadline.Before(t.replyDeadline) {
		return time.Until(t.tradingDeadline)
	}
	return time.Until(t.replyDeadline)
}

func isTrade(action *diktatv1.Action) bool {
	switch action.GetKind().(type) {
	case *diktatv1.Action_Offer, *diktatv1.Action_Accept, *diktatv1.Action_Decline, *diktatv1.Action_Withdraw:
		return true
	}
	return false
}

// submitTrade sends a trade action, and reports done unless it was rejected.
func (r *botRun) submitTrade(ctx context.Context, action *diktatv1.Action, update *diktatv1.Update) (done bool, err error) {
	rejection, err := r.submitAction(ctx, action, update)
	if rejection != nil && r.bot.OnTradeRefused != nil {
		r.bot.OnTradeRefused(rejection)
	}
	return rejection == nil, err
}

// submitTradeAndWait calls submitTrade, and starts the reply timeout if action is an offer.
func (r *botRun) submitTradeAndWait(ctx context.Context, action *diktatv1.Action, update *diktatv1.Update) (done bool, err error) {
	if done, err = r.submitTrade(ctx, action, update); done && action.GetOffer() != nil {
		r.limits.replyDeadline = time.Now().Add(offerWait)
	}
	return done, err
}

// answerOffer sends the bot's reply to offer, and declines the offer if it is still open.
func (r *botRun) answerOffer(ctx context.Context, offer *diktatv1.OpenOffer, update *diktatv1.Update) (done bool, err error) {
	if r.bot.Accepts != nil && r.limits.markOfferSeen(offer) {
		if yes, counter := r.bot.Accepts(update.GetView(), offer); yes {
			accept := &diktatv1.Accept{Seat: offer.GetMaker(), OfferId: offer.GetOfferId()}
			done, err = r.submitTrade(ctx, &diktatv1.Action{Kind: &diktatv1.Action_Accept{Accept: accept}}, update)
		} else if counter != nil && r.limits.tryCountTrade() {
			done, err = r.submitTradeAndWait(ctx, &diktatv1.Action{Kind: &diktatv1.Action_Offer{Offer: counter}}, update)
		}
		if done {
			return done, err
		}
	}
	decline := &diktatv1.Decline{Seat: offer.GetMaker()}
	return r.submitTrade(ctx, &diktatv1.Action{Kind: &diktatv1.Action_Decline{Decline: decline}}, update)
}
