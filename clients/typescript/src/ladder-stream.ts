import { durationMs } from "@bufbuild/protobuf/wkt";
import type { Client as Stub } from "@connectrpc/connect";
import { Backoff } from "./backoff.js";
import { DiktatError } from "./errors.js";
import type { EnterLadderRequest, EnterLadderResponse, LadderService } from "./gen/index.js";
import { type ClientOptions, DEFAULT_ATTEMPT_TIMEOUT_MS } from "./options.js";
import { readWithTimeout, STABLE_STREAM_MS } from "./watchdog.js";

/** Yields EnterLadder items, reconnecting after outages. Stores the latest cursor in `request`. */
export async function* streamLadderItems(
  ladder: Stub<typeof LadderService>,
  options: ClientOptions,
  request: EnterLadderRequest,
  signal: AbortSignal | undefined,
): AsyncGenerator<EnterLadderResponse, void> {
  let backoff = new Backoff(options);
  for (;;) {
    signal?.throwIfAborted();
    const controller = new AbortController();
    const abortCall = () => controller.abort();
    signal?.addEventListener("abort", abortCall);
    let idleTimeoutMs = options.attemptTimeoutMs ?? DEFAULT_ATTEMPT_TIMEOUT_MS;
    let openedAt = Infinity;
    try {
      const items = ladder
        .enterLadder(request, { signal: controller.signal })
        [Symbol.asyncIterator]();
      for (;;) {
        const { done, value } = await readWithTimeout(idleTimeoutMs, items.next(), options);
        signal?.throwIfAborted();
        if (done) return;
        if (value.entered) openedAt = performance.now();
        const interval = value.entered?.heartbeatInterval;
        if (interval) idleTimeoutMs = 2 * durationMs(interval);
        request.afterCursor = value.cursor || request.afterCursor;
        yield value;
      }
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof DiktatError)) throw error;
      abortCall();
      if (performance.now() - openedAt > STABLE_STREAM_MS) backoff = new Backoff(options);
      await backoff.waitOrThrow(error, signal);
    } finally {
      signal?.removeEventListener("abort", abortCall);
      abortCall();
    }
  }
}
