/** Tracks whether the server is reachable, from the results of this tab's calls. */

import { DiktatError, ErrorReason } from "@diktat/client";
import { useEffect, useState } from "preact/hooks";

const PROBE_INTERVAL_MS = 1_500;

const outageEvents = new EventTarget();
let outage: DiktatError | undefined;

export const isConnectionError = (error: unknown): error is DiktatError =>
  error instanceof DiktatError && error.reason === ErrorReason.UNSPECIFIED && error.retryable;

function setOutage(next: DiktatError | undefined): void {
  outage = next;
  outageEvents.dispatchEvent(new Event(next ? "lost" : "back"));
}

/**
 * Starts an outage if `error` is a connection error. It ends when `probe` or another call succeeds.
 */
export function recordFailure(error: unknown, probe: () => Promise<unknown>): void {
  if (outage || !isConnectionError(error)) return;
  setOutage(error);
  const scheduleProbe = () => {
    setTimeout(() => {
      if (outage === error) probe().catch(scheduleProbe);
    }, PROBE_INTERVAL_MS);
  };
  scheduleProbe();
}

export function recordResponse(): void {
  if (outage) setOutage(undefined);
}

/** Calls `listener` at the end of each outage, until `signal` aborts. */
export const onReconnect = (listener: () => void, signal: AbortSignal) =>
  outageEvents.addEventListener("back", listener, { signal });

/** Returns the error that started the current outage, or undefined if there is none. */
export function useOutage(): DiktatError | undefined {
  const [, setSnapshot] = useState(outage);
  useEffect(() => {
    const controller = new AbortController();
    const updateSnapshot = () => setSnapshot(outage);
    for (const type of ["lost", "back"])
      outageEvents.addEventListener(type, updateSnapshot, { signal: controller.signal });
    updateSnapshot();
    return () => controller.abort();
  }, []);
  return outage;
}
