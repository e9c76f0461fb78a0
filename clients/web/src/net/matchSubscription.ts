/**
 * Subscribes to one match: by streaming while this tab holds a `StreamLease`, otherwise by polling.
 */

import { timestampMs } from "@bufbuild/protobuf/wkt";
import {
  type Client,
  DiktatError,
  ErrorReason,
  type Item,
  type MatchInfo,
  MatchState,
  type Update,
} from "@diktat/client";
import { useEffect, useState } from "preact/hooks";

import { StreamLease } from "./streamLease";
import { connect, requireField } from "./server";

const POLL_MS = { visible: 1_500, hidden: 5_000 };

export interface MatchSubscription {
  match?: MatchInfo;
  /** All updates received. They are published only after catching up with the latest cursor. */
  updates: readonly Update[];
  /** The latest cursor when the page opened. */
  initialCursor?: number;
  /** The seats that are connected, when that is known. */
  present?: readonly string[];
  /** The server's clock minus the local clock. */
  skewMs: number;
  /** The failure that is being retried, while the connection is down. */
  outage?: DiktatError;
  /** The error that ended the subscription. */
  error?: unknown;
}

const INITIAL_STATE: MatchSubscription = { updates: [], skewMs: 0 };

export const isOver = (match?: MatchInfo) =>
  match?.state === MatchState.FINISHED || match?.state === MatchState.ABORTED;

interface SubscriptionOptions {
  matchId: string;
  invitation: string;
  token: string | undefined;
  /** Streams even in a hidden tab, for a seat that the server frees when its stream closes. */
  alwaysStream?: boolean;
}

class MatchSubscriber {
  readonly #request: { matchId: string; invitation: string };
  readonly #signal: AbortSignal;
  readonly #publish: (subscription: MatchSubscription) => void;
  readonly #client: Client;
  readonly #lease: StreamLease;
  #state = INITIAL_STATE;
  #updates: Update[] = [];

  constructor(
    { token, alwaysStream, ...request }: SubscriptionOptions,
    signal: AbortSignal,
    publish: (subscription: MatchSubscription) => void,
  ) {
    this.#request = request;
    this.#signal = signal;
    this.#publish = publish;
    this.#lease = new StreamLease(signal, alwaysStream);
    const onRetry = (outage: DiktatError) => this.#updateState({ outage, present: undefined });
    this.#client = connect({ token, patienceMs: Infinity, onRetry });
  }

  async run(): Promise<void> {
    for (;;) {
      try {
        if (await this.#streamUpdates()) return;
        await this.#pollMatch();
      } catch (error) {
        if (this.#signal.aborted) return;
        if (!(error instanceof DiktatError && error.reason === ErrorReason.CURSOR_AHEAD)) {
          this.#updateState({ error, outage: undefined });
          return;
        }
        // The server was restored from a backup: reset the state and resubscribe from cursor 0.
        this.#updates = [];
        this.#state = INITIAL_STATE;
        this.#updateState({});
      }
    }
  }

  get #cursor(): number {
    return this.#updates.at(-1)?.cursor ?? 0;
  }

  #updateState(changes: Partial<MatchSubscription>): void {
    this.#state = { ...this.#state, ...changes };
    if (!this.#signal.aborted) this.#publish(this.#state);
  }

  /**
   * Streams while the lease is held, and at least until caught up. Returns whether the match is
   * over.
   */
  async #streamUpdates(): Promise<boolean> {
    this.#signal.throwIfAborted();
    const controller = new AbortController();
    const { signal } = controller;
    const watch = this.#client.watch(this.#request.matchId, {
      invitation: this.#request.invitation,
      afterCursor: this.#cursor,
      afterTag: this.#updates.at(-1)?.tag,
      presence: true,
      signal,
    });
    const abortIfIdle = () => {
      if (!this.#lease.isHeld && watch.match && watch.caughtUp) controller.abort();
    };
    this.#signal.addEventListener("abort", () => controller.abort(), { signal });
    this.#lease.addEventListener("change", abortIfIdle, { signal });
    try {
      for await (const item of watch) {
        this.#handleItem(item);
        if (watch.caughtUp) {
          const hasNewUpdates = this.#state.updates.at(-1) !== this.#updates.at(-1);
          this.#updateState({
            match: watch.match,
            ...(hasNewUpdates && { updates: [...this.#updates] }),
          });
        }
        abortIfIdle();
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      controller.abort();
    }
    this.#updateState({ present: undefined });
    return isOver(this.#state.match);
  }

  #handleItem(item: Item): void {
    if (item.case === "update") this.#updates.push(item.value);
    if (item.case === "presence") this.#updateState({ present: item.value.seats });
    if (item.case === "opened") {
      this.#updateState({
        outage: undefined,
        initialCursor: this.#state.initialCursor ?? item.value.latestCursor,
      });
    }
    if (item.case === "opened" || item.case === "heartbeat") {
      this.#updateState({ skewMs: timestampMs(requireField(item.value.time)) - Date.now() });
    }
  }

  /** Polls until the lease is held again or the match has new updates. */
  async #pollMatch(): Promise<void> {
    const options = { signal: this.#signal };
    while (!this.#lease.isHeld) {
      await this.#waitForNextPoll();
      if (this.#state.match?.state === MatchState.LOBBY) {
        const { match } = await this.#client.lobby.getMatch(this.#request, options);
        if (match?.state !== MatchState.LOBBY) return;
        this.#updateState({ match, outage: undefined });
      } else {
        const { match, update } = await this.#client.play.getView(this.#request, options);
        const latest = this.#updates.at(-1);
        if (update?.cursor !== latest?.cursor || update?.tag !== latest?.tag || isOver(match))
          return;
        this.#updateState({ match, outage: undefined });
      }
    }
  }

  #waitForNextPoll(): Promise<void> {
    this.#signal.throwIfAborted();
    return new Promise((resolve) => {
      const finishWait = () => {
        clearTimeout(timer);
        this.#lease.removeEventListener("change", finishWait);
        resolve();
      };
      const timer = setTimeout(finishWait, document.hidden ? POLL_MS.hidden : POLL_MS.visible);
      this.#lease.addEventListener("change", finishWait);
    });
  }
}

/**
 * Subscribes to a match. Give the component a `key` that changes with the options, so that no state
 * outlives its token.
 */
export function useMatchSubscription({
  matchId,
  invitation,
  token,
  alwaysStream,
}: SubscriptionOptions): MatchSubscription {
  const [subscription, setSubscription] = useState(INITIAL_STATE);
  useEffect(() => {
    const controller = new AbortController();
    void new MatchSubscriber(
      { matchId, invitation, token, alwaysStream },
      controller.signal,
      setSubscription,
    )
      .run()
      .finally(() => controller.abort());
    return () => controller.abort();
  }, [matchId, invitation, token, alwaysStream]);
  return subscription;
}
