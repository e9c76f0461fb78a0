/** Finds the signed-in player's seats, including those taken on other devices. */

import { MatchState, type Ticket } from "@diktat/client";

import { getIdentity } from "./identity";
import {
  getHostCredential,
  type MatchCredential,
  listSeatCredentials,
  saveCredential,
} from "./credentials";
import { importTicket, connect } from "./server";

const PAGE_SIZE = 100;
const MAX_PAGES = 10;

/** Yields the player's tickets, newest first, from at most `MAX_PAGES` pages. */
export async function* iterateOwnTickets(
  signal: AbortSignal,
  unfinished = false,
  pageSize = PAGE_SIZE,
) {
  const me = getIdentity();
  if (!me) return;
  const { players } = connect({ playerKey: me.key });
  let pageToken = "";
  for (let pageCount = 0; pageCount < MAX_PAGES; pageCount++) {
    const page = await players.listMyMatches({ unfinished, pageSize, pageToken }, { signal });
    if (getIdentity()?.key !== me.key) return;
    for (const { match, hostToken: token } of page.hostedLobbies) {
      if (match && !getHostCredential(match.id))
        saveCredential({
          matchId: match.id,
          token,
          invitation: "",
          time: Date.now(),
          player: me.id,
        });
    }
    yield* page.tickets;
    pageToken = page.nextPageToken;
    if (!pageToken) return;
  }
}

const ensureCredential = (ticket: Ticket) =>
  listSeatCredentials(ticket.match?.id ?? "").find(({ seat }) => seat === ticket.seat) ??
  importTicket(ticket);

/** Returns whether the ticket is for a queue seat, which only the page that joined may use. */
const isQueued = ({ match }: Ticket) =>
  match?.state === MatchState.LOBBY && !!match.fillTime && !match.unlisted;

/** Saves a credential for each open match and for the latest `maxFinished` finished ones. */
export async function importSeats(maxFinished: number, signal: AbortSignal): Promise<void> {
  for await (const ticket of iterateOwnTickets(signal, true))
    if (!isQueued(ticket)) ensureCredential(ticket);
  let remainingCount = maxFinished;
  for await (const ticket of iterateOwnTickets(
    signal,
    false,
    Math.min(PAGE_SIZE, maxFinished + 10),
  )) {
    if (ticket.match?.state !== MatchState.FINISHED) continue;
    ensureCredential(ticket);
    if (--remainingCount <= 0) return;
  }
}

export async function findSeat(
  matchId: string,
  signal: AbortSignal,
): Promise<MatchCredential | undefined> {
  for await (const ticket of iterateOwnTickets(signal))
    if (ticket.match?.id === matchId) return ensureCredential(ticket);
  return undefined;
}
