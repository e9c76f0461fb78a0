import type { DiktatError } from "./errors.js";
import { type ClientOptions, DEFAULT_RETRY_TIMEOUT_MS } from "./options.js";

const INITIAL_DELAY_MS = 100;
export const MAX_DELAY_MS = 2_000;

/** Computes the delays between the attempts of one call, or of one outage. */
export class Backoff {
  readonly #options: ClientOptions;
  #delayMs = INITIAL_DELAY_MS;
  #deadline: number | undefined;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  /**
   * Sleeps before the next attempt, or throws the error if it is not retryable or the retry timeout
   * has elapsed.
   */
  async waitOrThrow(error: DiktatError, signal: AbortSignal | undefined): Promise<void> {
    this.#deadline ??= performance.now() + (this.#options.patienceMs ?? DEFAULT_RETRY_TIMEOUT_MS);
    if (!error.retryable || performance.now() >= this.#deadline) throw error;
    await this.#options.onRetry?.(error);
    await sleepWithJitter(this.#delayMs, signal);
    this.#delayMs = Math.min(2 * this.#delayMs, MAX_DELAY_MS);
  }
}

/** Sleeps for 50% to 100% of `maxDelayMs`, so that clients do not retry simultaneously. */
export async function sleepWithJitter(
  maxDelayMs: number,
  signal: AbortSignal | undefined,
): Promise<void> {
  signal?.throwIfAborted();
  await new Promise<void>((resolve) => {
    const finishSleep = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", finishSleep);
      resolve();
    };
    const timer = setTimeout(finishSleep, maxDelayMs * (0.5 + Math.random() / 2));
    signal?.addEventListener("abort", finishSleep);
  });
  signal?.throwIfAborted();
}
