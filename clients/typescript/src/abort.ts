/** Waits for `promise`, or throws the reason of `signal` if it aborts first. */
export async function raceWithSignal<T>(
  promise: T | Promise<T>,
  signal: AbortSignal | undefined,
): Promise<T> {
  if (!signal) return promise;
  let abort = () => {};
  const aborted = new Promise<never>((_, reject) => {
    abort = () => reject(signal.reason);
  });
  if (signal.aborted) abort();
  signal.addEventListener("abort", abort);
  try {
    return await Promise.race([aborted, promise]);
  } finally {
    signal.removeEventListener("abort", abort);
  }
}

/** Returns whether `promise` is still pending after `timeoutMs`. */
export async function isPendingAfter(
  promise: Promise<unknown>,
  timeoutMs: number,
): Promise<boolean> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const timeout = new Promise<boolean>((resolve) => {
    timer = setTimeout(resolve, timeoutMs, true);
  });
  const onSettled = () => false;
  return Promise.race([promise.then(onSettled, onSettled), timeout]).finally(() =>
    clearTimeout(timer),
  );
}
