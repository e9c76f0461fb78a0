import { durationMs } from "@bufbuild/protobuf/wkt";
import type { Client as Stub } from "@connectrpc/connect";
import { Backoff } from "./backoff.js";
import { DiktatError } from "./errors.js";
import {
  type MatchInfo,
  MatchState,
  type PlayService,
  type StreamItem,
  type ViewMode,
} from "./gen/index.js";
import { type ClientOptions, DEFAULT_ATTEMPT_TIMEOUT_MS } from "./options.js";
import { createUnavailableError, readWithTimeout, STABLE_STREAM_MS } from "./watchdog.js";

/** What to stream. All but `signal` are the fields of a WatchRequest. */
export interface WatchOptions {
  invitation?: string | undefined;
  afterCursor?: number | undefined;
  afterTag?: number | undefined;
  viewMode?: ViewMode | undefined;
  presence?: boolean | undefined;
  /** Ends the stream: iterating then throws the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** One item of a stream. Switch on its `case`. */
export type Item = StreamItem["kind"];

/**
 * A viewer's stream, which outlives disconnects and restarts: each update comes once, in order.
 *
 * Each connection starts with an `opened` item. Iterating ends when the match is over, and leaving
 * the loop closes the stream. If the server is restored from a backup, iterating throws
 * CURSOR_AHEAD: forget what the watch said, and make a new one.
 */
export class Watch implements AsyncIterable<Item> {
  readonly #play: Stub<typeof PlayService>;
  readonly #client: ClientOptions;
  readonly #matchId: string;
  readonly #options: WatchOptions;
  #cursor: number;
  #tag: number;
  #newestCursor = 0;
  #match: MatchInfo | undefined;

  /** Use `Client.watch`. */
  constructor(
    play: Stub<typeof PlayService>,
    client: ClientOptions,
    matchId: string,
    options: WatchOptions,
  ) {
    this.#play = play;
    this.#client = client;
    this.#matchId = matchId;
    this.#options = options;
    this.#cursor = options.afterCursor ?? 0;
    this.#tag = options.afterTag ?? 0;
  }

  /** The cursor of the last update delivered. */
  get cursor(): number {
    return this.#cursor;
  }

  /** Whether no later update is known to exist. Until then, prompts are history. */
  get caughtUp(): boolean {
    return this.#cursor >= this.#newestCursor;
  }

  /** The latest match information received. */
  get match(): MatchInfo | undefined {
    return this.#match;
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Item, void> {
    let backoff = new Backoff(this.#client);
    for (;;) {
      const cursor = this.#cursor;
      let openedAt = Infinity;
      try {
        for await (const item of this.#readStream()) {
          if (item.case === "opened") openedAt = performance.now();
          yield item;
        }
        const state = this.#match?.state;
        if (state === MatchState.FINISHED || state === MatchState.ABORTED) return;
        throw createUnavailableError("the stream ended before the match");
      } catch (error) {
        this.#options.signal?.throwIfAborted();
        if (!(error instanceof DiktatError)) throw error;
        // A stream that breaks as soon as it opens is still the same outage.
        if (this.#cursor > cursor || performance.now() - openedAt > STABLE_STREAM_MS) {
          backoff = new Backoff(this.#client);
        }
        await backoff.waitOrThrow(error, this.#options.signal);
      }
    }
  }

  /** Yields the items of one Watch call, which fails if heartbeats stop. */
  async *#readStream(): AsyncGenerator<Item, void> {
    const { signal, ...fields } = this.#options;
    signal?.throwIfAborted();
    const controller = new AbortController();
    const abortCall = () => controller.abort();
    signal?.addEventListener("abort", abortCall);
    const request = {
      ...fields,
      matchId: this.#matchId,
      afterCursor: this.#cursor,
      afterTag: this.#tag,
    };
    const responses = this.#play
      .watch(request, { signal: controller.signal })
      [Symbol.asyncIterator]();
    let idleTimeoutMs = this.#client.attemptTimeoutMs ?? DEFAULT_ATTEMPT_TIMEOUT_MS;
    try {
      for (;;) {
        const next = await readWithTimeout(idleTimeoutMs, responses.next(), this.#client);
        if (next.done) return;
        const items = next.value.items.map(({ kind }) => kind);
        for (const item of items) {
          if (item.case === "update") {
            this.#newestCursor = Math.max(this.#newestCursor, item.value.cursor);
          } else if (item.case === "opened") {
            this.#newestCursor = item.value.latestCursor;
            const interval = item.value.heartbeatInterval;
            if (interval) idleTimeoutMs = 2 * durationMs(interval);
          }
        }
        for (const item of items) {
          signal?.throwIfAborted();
          if (item.case === "update") {
            this.#cursor = item.value.cursor;
            this.#tag = item.value.tag;
          } else if (item.case === "opened") this.#match = item.value.match;
          else if (item.case === "match") this.#match = item.value;
          if (item.case !== undefined) yield item;
        }
      }
    } finally {
      signal?.removeEventListener("abort", abortCall);
      abortCall();
    }
  }
}
