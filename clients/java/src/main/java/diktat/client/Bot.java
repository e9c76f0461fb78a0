package diktat.client;

import diktat.v1.Action;
import diktat.v1.Choices;
import diktat.v1.Event;
import diktat.v1.Offer;
import diktat.v1.OpenOffer;
import diktat.v1.Update;
import diktat.v1.View;
import java.util.Optional;

/** The callbacks that play a seat. See {@link DiktatClient#runBot}. */
@FunctionalInterface
public interface Bot {
  /**
   * Answers a prompt. The choices' default action is always legal. It may return an offer instead,
   * and is then asked again once that is answered, or after 2 seconds.
   */
  Action choose(Choices choices, View view);

  /**
   * Answers an offer, in or out of turn. It is not asked of a bot that overrides only {@link
   * #trade}.
   */
  default boolean accepts(View view, OpenOffer offer) {
    return false;
  }

  /** May answer an offer that it does not accept with one of its own, sent before the decline. */
  default Optional<Offer> counterOffer(View view, OpenOffer offer) {
    return Optional.empty();
  }

  /** Receives each of the seat's events from the first, with the view after it, and may talk. */
  default Optional<Talk> hear(View view, Event event) {
    return Optional.empty();
  }

  /** May offer, accept, decline or withdraw. Asked after each change, and before choosing. */
  default Optional<Action> trade(View view) {
    return Optional.empty();
  }

  /** Receives the error of a rejected trade action. Play continues. */
  default void onTradeRefused(DiktatException refusal) {}

  /** Receives every update from the first, in order. */
  default void onUpdate(Update update) {}

  /**
   * Called after the server is restored from a backup. Discard all state from {@link #hear} and
   * {@link #onUpdate}: they receive the match again from the first update, and it may differ.
   */
  default void onRestart() {}
}
