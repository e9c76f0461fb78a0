import { Code, ConnectError, createContextValues } from "@connectrpc/connect";
import type { Client } from "./client.js";
import { DiktatError } from "./errors.js";
import { type MatchInfo, MatchState } from "./gen/index.js";
import { getTimeLimitMs } from "./trading.js";
import { PRECONDITION } from "./transport.js";

/** Its code is one that is never retried. */
const TALK_TIMEOUT_ERROR = new ConnectError("no time is left to talk", Code.ResourceExhausted);

/** One line of 1 to 500 characters: for the table, or whispered `to` a seat. */
export interface Talk {
  text: string;
  to?: string | undefined;
}

/** Sends a seat's talk. Drops a message that is rejected, or whose retries risk a timeout. */
export class Talker {
  readonly #client: Client;
  #retryDeadline: number | undefined;

  constructor(client: Client) {
    this.#client = client;
  }

  /**
   * Sends a message. A resumed bot receives past events again; `requestId` deduplicates its talk.
   */
  async sendTalk(
    { text, to }: Talk,
    requestId: string,
    match: MatchInfo | undefined,
    signal: AbortSignal | undefined,
  ): Promise<void> {
    if (!match || [MatchState.FINISHED, MatchState.ABORTED].includes(match.state)) return;
    this.#retryDeadline ??= performance.now() + getTimeLimitMs(match) / 4;
    const deadline = this.#retryDeadline;
    const contextValues = createContextValues().set(PRECONDITION, async (retry) => {
      if (retry && performance.now() > deadline) throw new DiktatError(TALK_TIMEOUT_ERROR);
    });
    const request = { matchId: match.id, requestId, text, to: to || undefined };
    await this.#client.play.talk(request, { signal, contextValues }).catch((error: unknown) => {
      if (!(error instanceof DiktatError)) throw error;
    });
  }

  /** Resets the retry deadline, once the bot has processed every event. */
  resetRetryDeadline(): void {
    this.#retryDeadline = undefined;
  }
}
