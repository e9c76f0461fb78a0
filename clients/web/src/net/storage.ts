/** Web storage, with an in-memory fallback for browsers that block it. */

import { useEffect, useState } from "preact/hooks";

const PREFIX = "diktat.";

const writeEvents = new EventTarget();

function createStore(getStorage: () => Storage) {
  const fallback = new Map<string, string>();
  function tryStorage<T>(operation: (storage: Storage) => T): T | undefined {
    try {
      return operation(getStorage());
    } catch {
      return undefined;
    }
  }
  return {
    get: (key: string) =>
      fallback.get(key) ?? tryStorage((storage) => storage.getItem(PREFIX + key)) ?? undefined,
    set(key: string, value: string) {
      const stored = tryStorage((storage) => {
        storage.setItem(PREFIX + key, value);
        return true;
      });
      if (!stored) fallback.set(key, value);
      writeEvents.dispatchEvent(new Event(key));
    },
    remove(key: string) {
      fallback.delete(key);
      tryStorage((storage) => storage.removeItem(PREFIX + key));
      writeEvents.dispatchEvent(new Event(key));
    },
    keys: () => [
      ...fallback.keys(),
      ...(tryStorage(Object.keys) ?? [])
        .filter((key) => key.startsWith(PREFIX))
        .map((key) => key.slice(PREFIX.length)),
    ],
  };
}

/** Persistent storage, shared by all tabs. */
export const localStore = createStore(() => localStorage);

/** Per-tab storage, which survives a reload. */
export const sessionStore = createStore(() => sessionStorage);

/** Returns the value of `key` in `localStore`, and re-renders when any tab changes it. */
export function useLocalStoreValue(key: string): string | undefined {
  const [, setSnapshot] = useState(localStore.get(key));
  useEffect(() => {
    const controller = new AbortController();
    const updateSnapshot = () => setSnapshot(localStore.get(key));
    writeEvents.addEventListener(key, updateSnapshot, { signal: controller.signal });
    addEventListener("storage", updateSnapshot, { signal: controller.signal });
    updateSnapshot();
    return () => controller.abort();
  }, [key]);
  return localStore.get(key);
}
