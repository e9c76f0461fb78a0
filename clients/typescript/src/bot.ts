import type { MessageInitShape } from "@bufbuild/protobuf";
import { createContextValues } from "@connectrpc/connect";
import { isPendingAfter, raceWithSignal } from "./abort.js";
import type { Client } from "./client.js";
import { DiktatError, hasErrorReason } from "./errors.js";
import {
  type ActionSchema,
  type Choices,
  ErrorReason,
  type Event,
  type MatchInfo,
  type OfferSchema,
  type OpenOffer,
  type Update,
  type View,
} from "./gen/index.js";
import { QueuedSeat } from "./queued-seat.js";
import { type Talk, Talker } from "./talking.js";
import { isTrade, TradeLimits } from "./trading.js";
import { PRECONDITION } from "./transport.js";

/** An Action, or a plain object of its shape. */
export type ActionInit = MessageInitShape<typeof ActionSchema>;

/** An Offer, or a plain object of its shape. */
export type OfferInit = MessageInitShape<typeof OfferSchema>;

/** The callbacks that play a seat. */
export interface Bot {
  /**
   * Answers a prompt. `choices.defaultAction` is always legal. It may return an offer instead, and
   * is then asked again once that is answered, or after 2 seconds.
   */
  choose(choices: Choices, view: View): ActionInit | Promise<ActionInit>;
  /**
   * Answers an offer, in or out of turn: true, false, or a counter-offer. A bot with neither this
   * nor `trade` declines them all.
   */
  accepts?(view: View, offer: OpenOffer): boolean | OfferInit | Promise<boolean | OfferInit>;
  /** Receives each of the seat's events from the first, with the view after it, and may talk. */
  hear?(view: View, event: Event): Talk | undefined | Promise<Talk | undefined>;
  /** May offer, accept, decline or withdraw. Asked after each change, and before `choose`. */
  trade?(view: View): ActionInit | undefined | Promise<ActionInit | undefined>;
  /** Receives the error of a rejected trade action. Play continues. */
  onTradeRefused?(error: DiktatError): void;
  /** Receives every update from the first, in order. */
  onUpdate?(update: Update): void;
  /**
   * Called after the server is restored from a backup. Discard all state from `hear` and
   * `onUpdate`: they receive the match again from the first update, and it may differ.
   */
  onRestart?(): void;
}

/** Reasons that mean that the seat cannot act. The stream then reports its state. */
const SEAT_INACTIVE_REASONS = new Set([
  ErrorReason.GAME_OVER,
  ErrorReason.SEAT_HELD_BY_BOT,
  ErrorReason.SEAT_GIVEN_UP,
]);

/**
 * An action within this time of the last response skips the history check, since no restore is that
 * fast.
 */
const HISTORY_CHECK_SKIP_MS = 250;

/**
 * Plays the seat whose token `client` has until the match is over, and returns the match.
 *
 * It may be called in the lobby or in mid-game. It answers only the newest prompt, and takes the
 * seat back from a house bot that stood in. An illegal answer from `choose` is thrown, as is
 * whatever the bot throws. If the seat still waits in the queue when this stops, it is freed.
 */
export async function runBot(
  client: Client,
  matchId: string,
  bot: Bot,
  options: { signal?: AbortSignal | undefined } = {},
): Promise<MatchInfo> {
  return playSeat(new QueuedSeat(client, matchId), bot, options.signal);
}

export async function playSeat(
  queued: QueuedSeat,
  bot: Bot,
  signal: AbortSignal | undefined,
): Promise<MatchInfo> {
  try {
    for (;;) {
      const match = await playUntilRestore(queued, bot, signal);
      if (match) return match;
      await raceWithSignal(bot.onRestart?.(), signal);
    }
  } finally {
    await queued.leave();
  }
}

/** Plays the match to its end. Returns undefined if the server was restored from a backup. */
async function playUntilRestore(
  queued: QueuedSeat,
  bot: Bot,
  signal: AbortSignal | undefined,
): Promise<MatchInfo | undefined> {
  const { client, matchId } = queued;
  let seat: string | undefined;
  let lastActionCursor = 0;
  let lastResponseTime = -Infinity;
  let isInCallback = false;
  const limits = new TradeLimits();
  const talker = new Talker(client);

  /** Awaits a bot callback. `isInCallback` distinguishes its errors from the server's. */
  async function callBot<T>(method: () => T | Promise<T>): Promise<T> {
    isInCallback = true;
    const result = await raceWithSignal(method(), signal);
    isInCallback = false;
    return result;
  }

  /**
   * Throws CURSOR_AHEAD if the server no longer has the update. A restored match uses the same
   * prompt ids again, so an answer to the lost one could be played in it.
   */
  async function checkHistory({ cursor, tag }: Update, timeoutMs: number) {
    const controller = new AbortController();
    const request = { matchId, afterCursor: cursor, afterTag: tag };
    try {
      const stream = client.play.watch(request, { signal: controller.signal, timeoutMs });
      await raceWithSignal(stream[Symbol.asyncIterator]().next(), signal);
    } catch (error) {
      // Skip the check if the stream limit is reached, so that the bot can still play.
      if (!hasErrorReason(error, ErrorReason.LIMIT_REACHED)) throw error;
    } finally {
      controller.abort();
    }
  }

  /** Sends the action. Returns its rejection, unless it succeeded or the update is stale. */
  async function submitAction(action: ActionInit, update: Update) {
    const contextValues = createContextValues().set(PRECONDITION, async (retry, timeoutMs) => {
      if (retry || performance.now() - lastResponseTime > HISTORY_CHECK_SKIP_MS) {
        await checkHistory(update, timeoutMs);
      }
    });
    try {
      const request = { matchId, promptId: update.prompt?.id ?? 0, action };
      lastActionCursor = (await client.play.act(request, { signal, contextValues })).cursor;
      lastResponseTime = performance.now();
      return undefined;
    } catch (error) {
      if (!(error instanceof DiktatError) || error.retryable) throw error;
      if (error.reason === ErrorReason.CURSOR_AHEAD) throw error;
      if (SEAT_INACTIVE_REASONS.has(error.reason)) return undefined;
      const latest = (await client.play.getView({ matchId }, { signal })).update;
      return latest?.cursor === update.cursor && latest.tag === update.tag ? error : undefined;
    }
  }

  /** Sends a trade action. Returns false if it was rejected. */
  async function submitTrade(action: ActionInit, update: Update) {
    const rejection = await submitAction(action, update);
    if (rejection) await callBot(() => bot.onTradeRefused?.(rejection));
    return !rejection;
  }

  /** Sends a trade action, and starts the reply timeout if it is an offer. */
  async function submitTradeAndWait(action: ActionInit, update: Update) {
    const done = await submitTrade(action, update);
    if (done && action.kind?.case === "offer") limits.recordOffer();
    return done;
  }

  /** Sends the bot's reply to the offer, and declines the offer if it is still open. */
  async function answerOffer(offer: OpenOffer, view: View, update: Update) {
    const { maker: seat, offerId } = offer;
    const reply = limits.markOfferSeen(offer) && (await callBot(() => bot.accepts?.(view, offer)));
    if (reply && typeof reply === "object") {
      const counter = { kind: { case: "offer", value: reply } } as const;
      if (limits.tryCountTrade() && (await submitTradeAndWait(counter, update))) return true;
    } else if (reply) {
      if (await submitTrade({ kind: { case: "accept", value: { seat, offerId } } }, update))
        return true;
    }
    return submitTrade({ kind: { case: "decline", value: { seat } } }, update);
  }

  /** Trades and moves. If it defers the move, returns how long to wait for replies to offers. */
  async function respondToUpdate(update: Update): Promise<number> {
    const { view, prompt } = update;
    talker.resetRetryDeadline();
    if (!view) return 0;
    const tradeAction = await callBot(() => bot.trade?.(view));
    if (tradeAction && (await submitTrade(requireAction("trade", tradeAction), update))) return 0;
    for (const offer of bot.accepts || !bot.trade ? view.offers : []) {
      if (offer.receiver === seat && (await answerOffer(offer, view, update))) return 0;
    }
    const choices = prompt?.choices;
    if (!choices) return 0;
    const waitMs = limits.getWaitMs(view);
    if (waitMs) return waitMs;
    for (;;) {
      let action = requireAction("choose", await callBot(() => bot.choose(choices, view)));
      if (isTrade(action) && !limits.tryCountTrade()) action = choices.defaultAction ?? {};
      if (!isTrade(action)) {
        const rejection = await submitAction(action, update);
        if (rejection) throw rejection;
        return 0;
      }
      if (await submitTradeAndWait(action, update)) return 0;
    }
  }

  async function dispatchEvents({ view, events, cursor }: Update) {
    if (!view || !bot.hear) return;
    for (const [index, event] of events.entries()) {
      const talk = await callBot(() => bot.hear?.(view, event));
      if (talk) await talker.sendTalk(talk, `heard.${cursor}.${index}`, watch.match, signal);
    }
  }

  async function reclaimSeat(match: MatchInfo | undefined) {
    if (!match?.seats.some((info) => info.seat === seat && info.reclaimable)) return;
    await client.play.reclaimSeat({ matchId }, { signal }).catch((error: unknown) => {
      if (!(error instanceof DiktatError && SEAT_INACTIVE_REASONS.has(error.reason))) throw error;
    });
  }

  const controller = new AbortController();
  const abortCall = () => controller.abort(signal?.reason);
  signal?.throwIfAborted();
  signal?.addEventListener("abort", abortCall);
  const watch = client.watch(matchId, { signal: controller.signal });
  const items = watch[Symbol.asyncIterator]();
  /** The latest update, until the bot has responded to it. */
  let pendingUpdate: Update | undefined;
  try {
    for (;;) {
      let pendingRead: ReturnType<typeof items.next> | undefined;
      while (pendingUpdate && watch.caughtUp && pendingUpdate.cursor >= lastActionCursor) {
        const waitMs = await respondToUpdate(pendingUpdate);
        if (!waitMs) pendingUpdate = undefined;
        else {
          pendingRead ??= items.next();
          if (!(await isPendingAfter(pendingRead, waitMs))) break;
        }
      }
      const { done, value: item } = await (pendingRead ?? items.next());
      if (done) break;
      if (item.case === "opened") {
        seat = item.value.seat;
        if (seat === undefined) throw new TypeError("runBot needs a client with a seat's token");
        // The server lost an action whose update was never received, so our cursor cannot reveal
        // the restore.
        if (item.value.latestCursor < lastActionCursor) return undefined;
      }
      if (item.case === "opened" || item.case === "match") {
        queued.updateFromMatch(watch.match);
        await reclaimSeat(watch.match);
      }
      if (item.case === "update") {
        queued.waiting = false;
        pendingUpdate = item.value;
        limits.recordUpdate(pendingUpdate, watch.match);
        await callBot(() => bot.onUpdate?.(item.value));
        await dispatchEvents(pendingUpdate);
      }
    }
  } catch (error) {
    if (!isInCallback && hasErrorReason(error, ErrorReason.CURSOR_AHEAD)) return undefined;
    throw error;
  } finally {
    signal?.removeEventListener("abort", abortCall);
    controller.abort();
  }
  return watch.match;
}

function requireAction(method: string, action: ActionInit): ActionInit {
  if (typeof action === "object" && action !== null) return action;
  throw new TypeError(`${method} returned ${String(action)}, and not an action`);
}
