package diktat

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"
)

const (
	initialDelay = 100 * time.Millisecond
	maxDelay     = 2 * time.Second
)

// A backoff computes the delays between the attempts of one call, or of one outage.
type backoff struct {
	delay    time.Duration
	deadline time.Time
}

// waitOrFail sleeps before the next attempt, or returns err if it is not retryable or Patience has
// elapsed.
func (b *backoff) waitOrFail(ctx context.Context, err error, options Options) error {
	if b.delay == 0 {
		b.delay, b.deadline = initialDelay, time.Now().Add(options.Patience)
	}
	failure, ok := errors.AsType[*Error](err)
	if !ok || !failure.Retryable || time.Now().After(b.deadline) {
		return err
	}
	if options.OnRetry != nil {
		options.OnRetry(failure)
	}
	delay := b.delay
	b.delay = min(2*delay, maxDelay)
	return sleepWithJitter(ctx, delay)
}

// sleepWithJitter sleeps for 50% to 100% of delay, so that clients do not retry simultaneously.
func sleepWithJitter(ctx context.Context, delay time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(delay/2 + rand.N(delay/2)):
		return nil
	}
}
