import { useCallback, useState } from "preact/hooks";

import { sessionStore } from "../net/storage";

type Updater<T> = (transform: (current: T) => T) => void;

function readOrInitialize<T>(key: string, getInitialValue: () => T): T {
  try {
    return JSON.parse(sessionStore.get(key) ?? "") as T;
  } catch {
    const value = getInitialValue();
    sessionStore.set(key, JSON.stringify(value));
    return value;
  }
}

/** State in session storage, which survives a reload. `key` must not change while mounted. */
export function useSessionState<T>(key: string, getInitialValue: () => T): [T, Updater<T>] {
  const [value, setValue] = useState(() => readOrInitialize(key, getInitialValue));
  const updateValue = useCallback<Updater<T>>(
    (transform) => {
      const next = transform(JSON.parse(sessionStore.get(key) ?? "null") as T);
      sessionStore.set(key, JSON.stringify(next));
      setValue(next);
    },
    [key],
  );
  return [value, updateValue];
}

export const buildSeatKey = (prefix: string, matchId: string, seat: string | undefined) =>
  `${prefix}.${matchId}.${seat ?? ""}`;
