package diktat

import (
	"context"
	"errors"
	"fmt"
	"time"

	diktatv1 "diktat.example/diktat/gen/diktat/v1"
)

var errTalkTimeout = errors.New("diktat: no time is left to talk")

// Talk is one line of 1 to 500 characters: for the table, or whispered To a seat.
type Talk struct {
	Text string
	To   string
}

// dispatchEvents passes the events of update to Hear, and sends its talk. A message is dropped if
// it is rejected, or if retrying it could make the seat time out.
func (r *botRun) dispatchEvents(ctx context.Context, update *diktatv1.Update, match *diktatv1.MatchInfo) {
	if r.bot.Hear == nil {
		return
	}
	withinTimeLimit := precondition{check: func(_ context.Context, retry bool) error {
		if limit := match.GetTimeLimit(); retry && limit != nil && time.Since(r.talkingSince) > limit.AsDuration()/4 {
			return errTalkTimeout
		}
		return nil
	}}
	for index, event := range update.GetEvents() {
		talk := r.bot.Hear(update.GetView(), event)
		if talk == nil || isOver(match) {
			continue
		}
		if r.talkingSince.IsZero() {
			r.talkingSince = time.Now()
		}
		// A resumed bot receives past events again, so a deterministic id deduplicates its messages.
		id := fmt.Sprintf("heard.%d.%d", update.GetCursor(), index)
		request := &diktatv1.TalkRequest{MatchId: r.matchID, RequestId: id, Text: talk.Text}
		if talk.To != "" {
			request.To = &talk.To
		}
		_, _ = r.client.Play.Talk(ctx, request, withinTimeLimit)
	}
}
