package diktat.client;

import static java.util.Objects.requireNonNull;

import diktat.v1.Accept;
import diktat.v1.ActRequest;
import diktat.v1.Action;
import diktat.v1.Choices;
import diktat.v1.Decline;
import diktat.v1.ErrorReason;
import diktat.v1.GetViewRequest;
import diktat.v1.MatchInfo;
import diktat.v1.Offer;
import diktat.v1.OpenOffer;
import diktat.v1.PlayServiceGrpc;
import diktat.v1.ReclaimSeatRequest;
import diktat.v1.StreamItem;
import diktat.v1.Update;
import diktat.v1.View;
import diktat.v1.WatchRequest;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/** Runs one bot until the match ends or the server is restored from a backup. */
final class BotRun {
  /** Reasons that mean that the seat cannot act. The stream then reports its state. */
  private static final Set<ErrorReason> SEAT_INACTIVE_REASONS =
      Set.of(
          ErrorReason.ERROR_REASON_GAME_OVER,
          ErrorReason.ERROR_REASON_SEAT_HELD_BY_BOT,
          ErrorReason.ERROR_REASON_SEAT_GIVEN_UP);

  /**
   * An action within this time of the last response skips the history check, since no restore is
   * that fast.
   */
  private static final long HISTORY_CHECK_SKIP_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final QueuedSeat queued;
  private final DiktatClient client;
  private final String matchId;
  private final Bot bot;
  private final Talker talker;
  private final TradeLimits limits = new TradeLimits();
  private final boolean answersOffers;

  /** The latest update, until the bot has responded to it. */
  private Update pendingUpdate;

  private String seat;
  private int lastActionCursor;
  private long skipCheckUntilNanos = System.nanoTime();
  private boolean historyLost;

  private BotRun(QueuedSeat queued, Bot bot) {
    this.queued = queued;
    this.client = queued.client();
    this.matchId = queued.matchId();
    this.bot = bot;
    this.talker = new Talker(client);
    this.answersOffers =
        !overrides(bot, "trade", View.class)
            || overrides(bot, "accepts", View.class, OpenOffer.class)
            || overrides(bot, "counterOffer", View.class, OpenOffer.class);
  }

  private static boolean overrides(Bot bot, String method, Class<?>... parameters) {
    try {
      return bot.getClass().getMethod(method, parameters).getDeclaringClass() != Bot.class;
    } catch (NoSuchMethodException error) {
      throw new AssertionError(error);
    }
  }

  /** Plays the match to its end, restarting whenever the server is restored from a backup. */
  static MatchInfo play(QueuedSeat queued, Bot bot) throws InterruptedException {
    while (true) {
      var run = new BotRun(queued, bot);
      MatchInfo match = run.follow();
      if (!run.historyLost) {
        return match;
      }
      bot.onRestart();
    }
  }

  private MatchInfo follow() throws InterruptedException {
    try (Watch watch = client.watch(WatchRequest.newBuilder().setMatchId(matchId).build())) {
      for (StreamItem item = next(watch); item != null; item = next(watch)) {
        if (item.hasOpened()) {
          if (!item.getOpened().hasSeat()) {
            throw new IllegalStateException("runBot needs a client with a seat's token");
          }
          seat = item.getOpened().getSeat();
          // Our cursor cannot reveal that the server lost an action whose update was never
          // received.
          historyLost = item.getOpened().getLatestCursor() < lastActionCursor;
        }
        if (item.hasOpened() || item.hasMatch()) {
          queued.updateFromMatch(watch.match());
          reclaimSeat(watch.match());
        } else if (item.hasUpdate()) {
          queued.setWaiting(false);
          pendingUpdate = item.getUpdate();
          limits.recordUpdate(pendingUpdate, watch.match());
          bot.onUpdate(pendingUpdate);
          dispatchEvents(pendingUpdate, watch.match());
        }
      }
      return watch.match();
    }
  }

  /**
   * Responds if it is time to, and reads on. Returns null once the match is over, or its history is
   * lost.
   */
  private StreamItem next(Watch watch) throws InterruptedException {
    long waitNanos = 0;
    if (!historyLost
        && pendingUpdate != null
        && watch.isCaughtUp()
        && watch.cursor() >= lastActionCursor) {
      waitNanos = respondToUpdate(pendingUpdate);
      pendingUpdate = waitNanos > 0 ? pendingUpdate : null;
    }
    try {
      return historyLost ? null : watch.next(waitNanos > 0 ? waitNanos : Long.MAX_VALUE);
    } catch (DiktatException error) {
      if (error.reason() != ErrorReason.ERROR_REASON_CURSOR_AHEAD) {
        throw error;
      }
      historyLost = true;
      return null;
    }
  }

  private void dispatchEvents(Update update, MatchInfo match) throws InterruptedException {
    for (int index = 0; index < update.getEventsCount(); index++) {
      Optional<Talk> talk = bot.hear(update.getView(), update.getEvents(index));
      if (requireNonNull(talk, "hear returned null, and not an Optional").isPresent()) {
        talker.sendTalk(talk.get(), "heard." + update.getCursor() + "." + index, match);
      }
    }
  }

  /** Trades and moves. If it defers the move, returns how long to wait for replies to offers. */
  private long respondToUpdate(Update update) throws InterruptedException {
    talker.resetRetryDeadline();
    View view = update.getView();
    Optional<Action> tradeAction =
        requireNonNull(bot.trade(view), "trade returned null, and not an Optional");
    if (tradeAction.isPresent() && submitTrade(tradeAction.get(), update)) {
      return 0;
    }
    for (OpenOffer offer : view.getOffersList()) {
      if (answersOffers && offer.getReceiver().equals(seat) && answerOffer(offer, update)) {
        return 0;
      }
    }
    if (!update.hasPrompt()) {
      return 0;
    }
    long waitNanos = limits.getWaitNanos(view);
    if (waitNanos <= 0) {
      playMove(update);
    }
    return waitNanos;
  }

  /** Submits the bot's chosen action, and calls the bot again after a rejected trade. */
  private void playMove(Update update) throws InterruptedException {
    Choices choices = update.getPrompt().getChoices();
    while (true) {
      Action action =
          requireNonNull(
              bot.choose(choices, update.getView()), "choose returned null, and not an action");
      boolean isTrade =
          action.hasOffer() || action.hasAccept() || action.hasDecline() || action.hasWithdraw();
      if (!isTrade || !limits.tryCountTrade()) {
        var refusal = submitAction(isTrade ? choices.getDefaultAction() : action, update);
        if (refusal.isPresent()) {
          throw refusal.get();
        }
        return;
      }
      if (submitTradeAndWait(action, update)) {
        return;
      }
    }
  }

  /** Sends the bot's reply to the offer, and declines the offer if it is still open. */
  private boolean answerOffer(OpenOffer offer, Update update) throws InterruptedException {
    if (limits.markOfferSeen(offer) && acceptOrCounter(offer, update)) {
      return true;
    }
    var decline = Decline.newBuilder().setSeat(offer.getMaker());
    return submitTrade(Action.newBuilder().setDecline(decline).build(), update);
  }

  private boolean acceptOrCounter(OpenOffer offer, Update update) throws InterruptedException {
    if (bot.accepts(update.getView(), offer)) {
      var accept = Accept.newBuilder().setSeat(offer.getMaker()).setOfferId(offer.getOfferId());
      return submitTrade(Action.newBuilder().setAccept(accept).build(), update);
    }
    Optional<Offer> counter = bot.counterOffer(update.getView(), offer);
    return requireNonNull(counter, "counterOffer returned null, and not an Optional").isPresent()
        && limits.tryCountTrade()
        && submitTradeAndWait(Action.newBuilder().setOffer(counter.get()).build(), update);
  }

  /** Sends a trade action. Returns false if it was rejected. */
  private boolean submitTrade(Action action, Update update) throws InterruptedException {
    var refusal = submitAction(action, update);
    refusal.ifPresent(bot::onTradeRefused);
    return refusal.isEmpty();
  }

  /** Sends a trade action, and starts the reply timeout if it is an offer. */
  private boolean submitTradeAndWait(Action action, Update update) throws InterruptedException {
    boolean done = submitTrade(action, update);
    if (done && action.hasOffer()) {
      limits.recordOffer();
    }
    return done;
  }

  /** Sends the action. Returns its rejection, unless it succeeded or the update is stale. */
  private Optional<DiktatException> submitAction(Action action, Update update)
      throws InterruptedException {
    var request =
        ActRequest.newBuilder()
            .setMatchId(matchId)
            .setPromptId(update.getPrompt().getId())
            .setAction(action);
    try {
      lastActionCursor =
          client
              .call(
                  PlayServiceGrpc.getActMethod(),
                  request.build(),
                  retry -> checkHistory(update, retry))
              .getCursor();
      skipCheckUntilNanos = System.nanoTime() + HISTORY_CHECK_SKIP_NANOS;
      return Optional.empty();
    } catch (DiktatException error) {
      if (error.isRetryable()) {
        throw error;
      }
      historyLost = error.reason() == ErrorReason.ERROR_REASON_CURSOR_AHEAD;
      boolean isStale =
          historyLost || SEAT_INACTIVE_REASONS.contains(error.reason()) || !isNewest(update);
      return isStale ? Optional.empty() : Optional.of(error);
    }
  }

  /**
   * Throws CURSOR_AHEAD if the server no longer has the update. A restored match uses the same
   * prompt ids again, so an answer to the lost one could be played in it.
   */
  private void checkHistory(Update update, boolean retry) throws InterruptedException {
    if (!retry && System.nanoTime() - skipCheckUntilNanos < 0) {
      return;
    }
    var request =
        WatchRequest.newBuilder()
            .setMatchId(matchId)
            .setAfterCursor(update.getCursor())
            .setAfterTag(update.getTag());
    try (Watch watch = client.watch(request.build())) {
      watch.validateCursor();
    } catch (DiktatException error) {
      // Skip the check if the stream limit is reached, so that the bot can still play.
      if (error.reason() != ErrorReason.ERROR_REASON_LIMIT_REACHED) {
        throw error;
      }
    }
  }

  private boolean isNewest(Update update) throws InterruptedException {
    var request = GetViewRequest.newBuilder().setMatchId(matchId).build();
    Update now = client.call(PlayServiceGrpc.getGetViewMethod(), request).getUpdate();
    return now.getCursor() == update.getCursor() && now.getTag() == update.getTag();
  }

  private void reclaimSeat(MatchInfo match) throws InterruptedException {
    if (match.getSeatsList().stream()
        .noneMatch(s -> s.getSeat().equals(seat) && s.getReclaimable())) {
      return;
    }
    try {
      var request = ReclaimSeatRequest.newBuilder().setMatchId(matchId).build();
      client.call(PlayServiceGrpc.getReclaimSeatMethod(), request);
    } catch (DiktatException error) {
      if (!SEAT_INACTIVE_REASONS.contains(error.reason())) {
        throw error;
      }
    }
  }
}
