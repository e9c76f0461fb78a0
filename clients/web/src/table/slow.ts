import { useEffect, useState } from "preact/hooks";

/** A request that completes within this time shows no progress indicator, which would flicker. */
const SLOW_THRESHOLD_MS = 600;

/** Returns whether the request `requestKey` is slow. Pass undefined when none is in flight. */
export function useSlow(requestKey: string | undefined): boolean {
  const [slowKey, setSlowKey] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setSlowKey(requestKey), SLOW_THRESHOLD_MS);
    return () => {
      clearTimeout(timer);
      setSlowKey(undefined);
    };
  }, [requestKey]);
  return requestKey !== undefined && slowKey === requestKey;
}
