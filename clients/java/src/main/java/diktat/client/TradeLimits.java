package diktat.client;

import diktat.v1.MatchInfo;
import diktat.v1.OpenOffer;
import diktat.v1.Update;
import diktat.v1.View;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;

/** Keeps one seat's trading within the limits that every bot has. */
final class TradeLimits {
  private static final int MAX_CONSECUTIVE_TRADES = 20;
  private static final long OFFER_WAIT_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final Map<String, Integer> lastOfferIds = new HashMap<>();
  private int tradeCount;
  private int promptId;
  private Long tradingDeadlineNanos;
  private long replyDeadlineNanos = System.nanoTime();

  /**
   * Resets the trade count when a prompt ends, and limits waiting on offers to half of the time
   * limit.
   */
  void recordUpdate(Update update, MatchInfo match) {
    if (update.getPrompt().getId() == promptId) {
      return;
    }
    if (promptId != 0) {
      tradeCount = 0;
    }
    promptId = update.getPrompt().getId();
    if (match.hasTimeLimit()) {
      tradingDeadlineNanos = System.nanoTime() + Durations.of(match.getTimeLimit()).toNanos() / 2;
    }
  }

  /** Increments the trade count, and returns whether it is within the limit. */
  boolean tryCountTrade() {
    return ++tradeCount <= MAX_CONSECUTIVE_TRADES;
  }

  /** Records the offer, and returns whether it is new. */
  boolean markOfferSeen(OpenOffer offer) {
    return !Objects.equals(
        lastOfferIds.put(offer.getMaker(), offer.getOfferId()), offer.getOfferId());
  }

  void recordOffer() {
    replyDeadlineNanos = System.nanoTime() + OFFER_WAIT_NANOS;
  }

  /** Returns how long to defer the move, which would cancel the seat's open offers. */
  long getWaitNanos(View view) {
    if (view.getOffersList().stream().noneMatch(o -> o.getMaker().equals(view.getViewer()))) {
      return 0;
    }
    long now = System.nanoTime();
    return Math.min(
        replyDeadlineNanos - now,
        tradingDeadlineNanos == null ? Long.MAX_VALUE : tradingDeadlineNanos - now);
  }
}
