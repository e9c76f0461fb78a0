/** Enters a ladder for one match. */

import { create } from "@bufbuild/protobuf";
import { type DiktatError, EnterLadderRequestSchema, newToken, type Ticket } from "@diktat/client";

import { iterateOwnTickets } from "./mySeats";
import { connect, connectWithKey } from "./server";
import { localStore } from "./storage";

/** Saves a league's invitation, since the user may need to register before using it. */
export const saveInvitation = (ladderId: string, invitation: string) =>
  localStore.set(`invitation.${ladderId}`, invitation);

export const getSavedInvitation = (ladderId: string) =>
  localStore.get(`invitation.${ladderId}`) ?? "";

export interface LadderEntryOptions {
  ladderId: string;
  playerKey: string;
  /** Aborts to leave the ladder. A match that was already created is still returned. */
  leaveSignal: AbortSignal;
  /** Called with each retried error, and with no argument once the stream is open. */
  onOutage: (outage?: DiktatError) => void;
}

/**
 * Counts the player's unfinished matches on `ladderId`. Resigned ones count towards `at_once` too.
 */
async function countUnfinishedMatches(ladderId: string, signal: AbortSignal): Promise<number> {
  let matchCount = 0;
  for await (const { match } of iterateOwnTickets(signal, true))
    if (match?.ladderId === ladderId.toLowerCase()) matchCount++;
  return matchCount;
}

async function enterLadder({
  ladderId,
  playerKey,
  leaveSignal,
  onOutage,
}: LadderEntryOptions): Promise<Ticket | undefined> {
  // An error here recurs on the stream, which reports it.
  const matchCount = await countUnfinishedMatches(ladderId, leaveSignal).catch(() => 0);
  if (leaveSignal.aborted) return undefined;
  const controller = new AbortController();
  const { signal } = controller;
  const abortStream = () => controller.abort();
  let state: "opening" | "open" | "broken" = "opening";
  // Wait for `entered`: a LeaveLadder that arrives before the entry has no effect.
  function leaveIfRequested() {
    if (!leaveSignal.aborted) return;
    if (state === "broken") abortStream();
    if (state === "open")
      connect({ playerKey }).ladder.leaveLadder({ ladderId }, { signal }).catch(abortStream);
  }
  leaveSignal.addEventListener("abort", leaveIfRequested, { signal });
  addEventListener("pagehide", abortStream, { signal });
  const client = connectWithKey({
    playerKey,
    patienceMs: Infinity,
    onRetry(error) {
      state = "broken";
      onOutage(error);
      leaveIfRequested();
    },
  });
  const request = create(EnterLadderRequestSchema, {
    ladderId,
    requestId: newToken(),
    atOnce: matchCount + 1,
    maxMatches: 1,
    invitation: getSavedInvitation(ladderId),
  });
  try {
    for await (const { entered, ticket } of client.ladderItems(request, signal)) {
      if (ticket) return ticket;
      if (!entered) continue;
      state = "open";
      onOutage();
      leaveIfRequested();
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    abortStream();
  }
  return undefined;
}

let previousEntry: Promise<unknown> = Promise.resolve();

/** Returns a ticket, or undefined if the entry ended first. Concurrent calls run serially. */
export function waitForMatch(options: LadderEntryOptions): Promise<Ticket | undefined> {
  const result = previousEntry.then(() => enterLadder(options));
  previousEntry = result.catch(() => undefined);
  return result;
}
