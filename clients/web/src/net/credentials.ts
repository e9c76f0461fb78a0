/**
 * Stores seat and host tokens. All are in local storage, so that closing a tab loses no seat.
 * Session storage records which seat of a match each tab uses.
 */

import { useMemo } from "preact/hooks";

import { getIdentity } from "./identity";
import { localStore, sessionStore, useLocalStoreValue } from "./storage";

const MAX_CREDENTIALS = 100;
const PREFIX = "pass.";

export interface MatchCredential {
  matchId: string;
  /** Absent in a host credential. */
  seat?: string;
  token: string;
  invitation: string;
  time: number;
  /** The id of the named player whose seat or lobby it is. */
  player?: string;
  /** True while the seat is in the queue. */
  queued?: boolean;
  /** Set before the player leaves, so that no tab mistakes that for a removal by the host. */
  leaving?: boolean;
  /** Set once the match is known to be over. */
  ended?: "played" | "closed";
}

const getStorageKey = ({ matchId, seat }: Pick<MatchCredential, "matchId" | "seat">) =>
  `${PREFIX}${matchId}.${seat ?? ""}`;

function readCredential(key: string): MatchCredential | undefined {
  try {
    const credential = JSON.parse(localStore.get(key) ?? "{}") as Partial<MatchCredential>;
    return typeof credential.token === "string" ? (credential as MatchCredential) : undefined;
  } catch {
    return undefined;
  }
}

/** Lists all stored credentials, newest first. */
export function listCredentials(): MatchCredential[] {
  return localStore
    .keys()
    .filter((key) => key.startsWith(PREFIX))
    .flatMap((key) => readCredential(key) ?? [])
    .sort((a, b) => b.time - a.time);
}

export function activateCredential(details: Omit<MatchCredential, "time">): MatchCredential {
  if (details.seat) sessionStore.set(`seat.${details.matchId}`, details.seat);
  return saveCredential({ ...details, time: Date.now() });
}

/** Saves `credential` without making its seat this tab's. */
export function saveCredential(credential: MatchCredential): MatchCredential {
  localStore.set(getStorageKey(credential), JSON.stringify(credential));
  const credentials = listCredentials();
  const ended = credentials.filter(({ ended }) => ended);
  [...credentials.filter(({ ended }) => !ended), ...ended]
    .slice(MAX_CREDENTIALS)
    .forEach(removeCredential);
  return credential;
}

/**
 * Returns the stored version of `credential`, or undefined if it was removed or its token replaced.
 */
export function getStoredCredential(credential: MatchCredential): MatchCredential | undefined {
  const saved = readCredential(getStorageKey(credential));
  return saved?.token === credential.token ? saved : undefined;
}

export function updateCredential(
  credential: MatchCredential,
  changes: Pick<MatchCredential, "queued" | "leaving" | "ended">,
): void {
  const saved = getStoredCredential(credential);
  if (saved) localStore.set(getStorageKey(credential), JSON.stringify({ ...saved, ...changes }));
}

export function removeCredential(credential: MatchCredential): void {
  if (getStoredCredential(credential)) localStore.remove(getStorageKey(credential));
}

/** Returns whether someone else freed the seat of `credential`, whose token the server rejects. */
export function wasRemoved(credential: MatchCredential): boolean {
  const saved = getStoredCredential(credential);
  return !!saved?.seat && !saved.leaving && !saved.queued && !getIdentity()?.newKey;
}

export const getHostCredential = (matchId: string) => readCredential(getStorageKey({ matchId }));

/** Returns the host credential for `matchId`, and re-renders when any tab changes it. */
export function useHostCredential(matchId: string): MatchCredential | undefined {
  const json = useLocalStoreValue(getStorageKey({ matchId }));
  return useMemo(() => (json ? getHostCredential(matchId) : undefined), [json, matchId]);
}

export const listSeatCredentials = (matchId: string) =>
  listCredentials().filter((credential) => credential.matchId === matchId && credential.seat);

export function getTabCredential(matchId: string): MatchCredential | undefined {
  const seat = sessionStore.get(`seat.${matchId}`);
  return seat ? readCredential(getStorageKey({ matchId, seat })) : undefined;
}
