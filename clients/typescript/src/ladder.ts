import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { MAX_DELAY_MS, sleepWithJitter } from "./backoff.js";
import { type Bot, runBot } from "./bot.js";
import type { Client } from "./client.js";
import { DiktatError, hasErrorReason } from "./errors.js";
import {
  type EnterLadderRequest,
  EnterLadderRequestSchema,
  ErrorReason,
  type MatchResult,
  type SeatResult,
  type Ticket,
} from "./gen/index.js";
import { newToken } from "./transport.js";

export interface LadderOptions {
  /** Receives each match's result and that of the bot's own seat. */
  onResult?: ((result: MatchResult, own: SeatResult) => unknown) | undefined;
  /** Leaves the ladder. The running matches are played to their end. */
  stop?: AbortSignal | undefined;
  /** Ends at once, by throwing the signal's reason. The running matches are left to the clock. */
  signal?: AbortSignal | undefined;
}

/**
 * Plays on a ladder as the client's player, with a new bot for each match, `atOnce` at a time.
 *
 * It returns after `stop`, `maxMatches` or the ladder's end. Once it has entered, and until it is
 * stopped, it waits out an outage of any length. If a bot fails, or the server says DROPPED_OUT, it
 * finishes its other matches and then throws that. It throws REPLACED at once, since the program
 * that replaced it now plays them.
 */
export async function playLadder(
  client: Client,
  request: MessageInitShape<typeof EnterLadderRequestSchema>,
  newBot: (ticket: Ticket) => Bot | Promise<Bot>,
  options: LadderOptions = {},
): Promise<void> {
  const entry = { ...create(EnterLadderRequestSchema, request) };
  entry.requestId ||= newToken();
  if (!options.stop?.aborted) await new LadderRun(client, entry, newBot, options).run();
}

class LadderRun {
  readonly #client: Client;
  readonly #request: EnterLadderRequest;
  readonly #newBot: (ticket: Ticket) => Bot | Promise<Bot>;
  readonly #options: LadderOptions;
  readonly #seenMatchIds = new Set<string>();
  /** Each has its own signal, since Node warns of a leak at 11 listeners on one. */
  readonly #running = new Map<AbortController, Promise<void>>();
  readonly #stream = new AbortController();
  readonly #failures: unknown[] = [];
  #entered = false;
  #stopping = false;

  constructor(
    client: Client,
    request: EnterLadderRequest,
    newBot: (ticket: Ticket) => Bot | Promise<Bot>,
    options: LadderOptions,
  ) {
    this.#client = client;
    this.#request = request;
    this.#newBot = newBot;
    this.#options = options;
  }

  async run(): Promise<void> {
    const { stop, signal } = this.#options;
    signal?.throwIfAborted();
    const leave = () => this.#stop();
    const abort = () => this.#abort(signal?.reason);
    stop?.addEventListener("abort", leave);
    signal?.addEventListener("abort", abort);
    try {
      await this.#retryThroughOutages(() => this.#readStream(), this.#stream.signal);
    } catch (error) {
      this.#failures.push(error);
      if (hasErrorReason(error, ErrorReason.REPLACED)) this.#abort(error);
    }
    this.#stream.abort();
    await Promise.all(this.#running.values());
    stop?.removeEventListener("abort", leave);
    signal?.removeEventListener("abort", abort);
    if (this.#failures.length) throw this.#failures[0];
  }

  async #readStream(): Promise<void> {
    for await (const item of this.#client.ladderItems(this.#request, this.#stream.signal)) {
      if (item.entered) {
        this.#entered = true;
        // A LeaveLadder that arrived before the entry would have had no effect.
        if (this.#stopping) this.#stop();
      }
      const matchId = item.ticket?.match?.id;
      if (item.ticket && matchId && !this.#seenMatchIds.has(matchId)) {
        this.#seenMatchIds.add(matchId);
        this.#startMatch(item.ticket, matchId);
      }
    }
  }

  #startMatch(ticket: Ticket, matchId: string): void {
    const match = new AbortController();
    const playing = this.#playMatch(ticket, matchId, match.signal).catch((error: unknown) => {
      this.#failures.push(error);
      this.#stop();
    });
    this.#running.set(
      match,
      playing.finally(() => this.#running.delete(match)),
    );
  }

  async #playMatch(ticket: Ticket, matchId: string, signal: AbortSignal): Promise<void> {
    const seat = this.#client.withToken(ticket.seatToken);
    // A match may be erased during an outage, or lost in a restore. Its result may still exist.
    const ignoreMatchNotFound = (error: unknown) => {
      if (!hasErrorReason(error, ErrorReason.MATCH_NOT_FOUND)) throw error;
      return undefined;
    };
    const play = async () => runBot(seat, matchId, await this.#newBot(ticket), { signal });
    await this.#retryThroughOutages(play, signal).catch(ignoreMatchNotFound);
    const getResult = () => seat.players.getResult({ matchId }, { signal });
    const result = (await this.#retryThroughOutages(getResult, signal).catch(ignoreMatchNotFound))
      ?.result;
    const own = result?.seats.find((seatResult) => seatResult.seat === ticket.seat);
    if (result && own) await this.#options.onResult?.(result, own);
  }

  /** Calls `operation` again whenever it exceeds the client's retry timeout. */
  async #retryThroughOutages<T>(operation: () => Promise<T>, signal: AbortSignal): Promise<T> {
    for (;;) {
      try {
        return await operation();
      } catch (error) {
        const outage = error instanceof DiktatError && error.retryable;
        if (!outage || !this.#entered || this.#stopping) throw error;
      }
      await sleepWithJitter(MAX_DELAY_MS, signal);
    }
  }

  /** Leaves the ladder. The stream then delivers any match already created, and ends. */
  #stop(): void {
    this.#stopping = true;
    if (!this.#entered) return;
    this.#client.ladder
      .leaveLadder({ ladderId: this.#request.ladderId }, { signal: this.#stream.signal })
      .catch((error: unknown) => this.#stream.abort(error));
  }

  #abort(reason: unknown): void {
    this.#stream.abort(reason);
    for (const match of this.#running.keys()) match.abort(reason);
  }
}
