/** The signed-in player, shared by all tabs of this browser. */

import { localStore, useLocalStoreValue } from "./storage";

const STORAGE_KEY = "player";

export interface Identity {
  id: string;
  name: string;
  key: string;
  /**
   * A replacement key, saved before the request so that a lost response cannot lock the player out.
   */
  newKey?: string;
}

export function getIdentity(): Identity | undefined {
  try {
    const parsed = JSON.parse(localStore.get(STORAGE_KEY) ?? "{}") as Partial<Identity>;
    return typeof parsed.key === "string" ? (parsed as Identity) : undefined;
  } catch {
    return undefined;
  }
}

export function setIdentity(next: Identity | undefined): void {
  if (next) localStore.set(STORAGE_KEY, JSON.stringify(next));
  else localStore.remove(STORAGE_KEY);
}

export function useIdentity(): Identity | undefined {
  useLocalStoreValue(STORAGE_KEY);
  return getIdentity();
}
