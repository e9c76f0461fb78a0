import type { DiktatError } from "./errors.js";

/** A client's credentials and retry settings. */
export interface ClientOptions {
  /** For a server that creates matches only for known keys. */
  apiKey?: string | undefined;
  /** A player's key: for the ladder, and to be seated under that name. */
  playerKey?: string | undefined;
  /** A seat's or a host's token, sent with every call. See `Client.withToken`. */
  token?: string | undefined;
  /** How long to wait for one answer before trying again. Default: 10 seconds. */
  attemptTimeoutMs?: number | undefined;
  /** How long to go on retrying one call or one outage. Default: 2 minutes. 0 never retries. */
  patienceMs?: number | undefined;
  /** A callback for each error that is about to be retried. */
  onRetry?: ((error: DiktatError) => void) | undefined;
  /** Called when a call or heartbeat times out, to discard a connection that may be dead. */
  dropConnection?: (() => void) | undefined;
}

export const DEFAULT_ATTEMPT_TIMEOUT_MS = 10_000;
export const DEFAULT_RETRY_TIMEOUT_MS = 120_000;
