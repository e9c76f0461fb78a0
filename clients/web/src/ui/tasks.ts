import { useEffect, useRef, useState } from "preact/hooks";

import { onReconnect } from "../net/outage";
import { reportFailure } from "../net/server";

export interface Task {
  busy: boolean;
  error: unknown;
  /** Starts `operation`, unless an earlier one is still running. */
  run: (operation: () => Promise<unknown>) => void;
  clear: () => void;
}

/** Tracks the progress and error of an asynchronous operation that the user starts. */
export function useTask(): Task {
  const [state, setState] = useState<{ busy: boolean; error?: unknown }>({ busy: false });
  const running = useRef(false);
  async function run(operation: () => Promise<unknown>) {
    if (running.current) return;
    running.current = true;
    setState({ busy: true });
    try {
      await operation();
      setState({ busy: false });
    } catch (error) {
      reportFailure(error);
      setState({ busy: false, error });
    } finally {
      running.current = false;
    }
  }
  return {
    busy: state.busy,
    error: state.error,
    run: (operation) => void run(operation),
    clear: () => setState(({ busy }) => ({ busy })),
  };
}

/**
 * Returns the result of `load`, which is called whenever `key` changes and is not undefined. A
 * failed load keeps the previous value, and is retried when an outage ends.
 */
export function useLoaded<T>(
  key: string | undefined,
  load: (key: string, signal: AbortSignal) => Promise<T>,
): { value?: T; error?: unknown } {
  const [result, setResult] = useState<{ value?: T; error?: unknown }>({});
  const latestLoad = useRef(load);
  latestLoad.current = load;
  useEffect(() => {
    if (key === undefined) return;
    const controller = new AbortController();
    const { signal } = controller;
    let failed = false;
    const tryLoad = async () => {
      failed = false;
      try {
        const value = await latestLoad.current(key, signal);
        if (!signal.aborted) setResult({ value });
      } catch (error) {
        if (signal.aborted) return;
        failed = true;
        reportFailure(error);
        setResult(({ value }) => ({ value, error }));
      }
    };
    onReconnect(() => {
      if (failed) void tryLoad();
    }, signal);
    void tryLoad();
    return () => controller.abort();
  }, [key]);
  return result;
}

/**
 * Returns a counter that increments every `intervalMs` while the tab is visible, and on becoming
 * visible.
 */
export function useTickCount(intervalMs: number): number {
  const [tickCount, setTickCount] = useState(0);
  useEffect(() => {
    const incrementTick = () => {
      if (!document.hidden) setTickCount((previous) => previous + 1);
    };
    const timer = setInterval(incrementTick, intervalMs);
    document.addEventListener("visibilitychange", incrementTick);
    return () => {
      clearInterval(timer);
      document.removeEventListener("visibilitychange", incrementTick);
    };
  }, [intervalMs]);
  return tickCount;
}
