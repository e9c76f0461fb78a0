/** The id under which the server records this browser's tokens, so that sign-out revokes them. */

import { newToken } from "@diktat/client";

import { localStore } from "./storage";

export const SESSION_HEADER = "diktat-session";

const STORAGE_KEY = "session";

export function getSessionId(): string {
  const sessionId = localStore.get(STORAGE_KEY) ?? newToken();
  localStore.set(STORAGE_KEY, sessionId);
  return sessionId;
}

/** Returns the current id. Later calls get a new one. */
export function rotateSessionId(): string {
  const sessionId = getSessionId();
  localStore.remove(STORAGE_KEY);
  return sessionId;
}
