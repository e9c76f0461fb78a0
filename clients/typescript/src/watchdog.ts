import { Code, ConnectError } from "@connectrpc/connect";
import { DiktatError } from "./errors.js";
import type { ClientOptions } from "./options.js";

/** A stream that breaks sooner than this after it opens is still in the same outage. */
export const STABLE_STREAM_MS = 1_000;

/** Awaits `pendingRead`, or throws after `timeoutMs`. Time spent in the consumer is not counted. */
export async function readWithTimeout<T>(
  timeoutMs: number,
  pendingRead: Promise<T>,
  options: ClientOptions,
): Promise<T> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const timeout = new Promise<never>((_, reject) => {
    timer = setTimeout(() => {
      reject(createUnavailableError(`no heartbeat for ${timeoutMs / 1000} s`));
      options.dropConnection?.();
    }, timeoutMs);
  });
  try {
    return await Promise.race([pendingRead, timeout]);
  } finally {
    clearTimeout(timer);
  }
}

export function createUnavailableError(message: string): DiktatError {
  return new DiktatError(new ConnectError(message, Code.Unavailable));
}
