import { durationMs } from "@bufbuild/protobuf/wkt";
import type { ActionInit } from "./bot.js";
import type { MatchInfo, OpenOffer, Update, View } from "./gen/index.js";

const MAX_CONSECUTIVE_TRADES = 20;
const OFFER_WAIT_MS = 2_000;

export function isTrade(action: ActionInit): boolean {
  return ["offer", "accept", "decline", "withdraw"].includes(action.kind?.case ?? "");
}

export function getTimeLimitMs(match: MatchInfo | undefined): number {
  return match?.timeLimit ? durationMs(match.timeLimit) : Infinity;
}

/** Keeps one seat's trading within the limits that every bot has. */
export class TradeLimits {
  #tradeCount = 0;
  #promptId = 0;
  #tradingDeadline = 0;
  #replyDeadline = 0;
  readonly #lastOfferIds = new Map<string, number>();

  /**
   * Resets the trade count when a prompt ends, and limits waiting on offers to half of the time
   * limit.
   */
  recordUpdate({ prompt }: Update, match: MatchInfo | undefined): void {
    const id = prompt?.id ?? 0;
    if (id === this.#promptId) return;
    if (this.#promptId) this.#tradeCount = 0;
    this.#promptId = id;
    this.#tradingDeadline = performance.now() + getTimeLimitMs(match) / 2;
  }

  /** Increments the trade count, and returns whether it is within the limit. */
  tryCountTrade(): boolean {
    return ++this.#tradeCount <= MAX_CONSECUTIVE_TRADES;
  }

  /** Records the offer, and returns whether it is new. */
  markOfferSeen({ maker, offerId }: OpenOffer): boolean {
    const wasSeen = this.#lastOfferIds.get(maker) === offerId;
    this.#lastOfferIds.set(maker, offerId);
    return !wasSeen;
  }

  recordOffer(): void {
    this.#replyDeadline = performance.now() + OFFER_WAIT_MS;
  }

  /** Returns how long to defer the move, which would cancel the seat's open offers. */
  getWaitMs({ offers, viewer }: View): number {
    if (!offers.some(({ maker }) => maker === viewer)) return 0;
    return Math.max(0, Math.min(this.#replyDeadline, this.#tradingDeadline) - performance.now());
  }
}
