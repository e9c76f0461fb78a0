/**
 * Loads the state of the matches in which this browser has a credential or its player has a seat.
 */

import { timestampMs } from "@bufbuild/protobuf/wkt";
import { ErrorReason, type MatchInfo, MatchState } from "@diktat/client";

import { checkIdentity } from "../net/account";
import { getIdentity } from "../net/identity";
import { importSeats } from "../net/mySeats";
import {
  listCredentials,
  updateCredential,
  removeCredential,
  type MatchCredential,
  wasRemoved,
} from "../net/credentials";
import { connect, hasErrorReason, requireField } from "../net/server";

/** How long a match is still polled after its end, to detect a pending rematch. */
const RECENT_MS = 600_000;

export interface OwnTable {
  credential: MatchCredential;
  match: MatchInfo;
  /** The seats that have a pending prompt. */
  waiting?: string[];
  rematch?: MatchInfo;
}

/** The latest response for each token. It remains in use if the next call fails. */
const tablesByToken = new Map<string, OwnTable>();

async function refreshTable(credential: MatchCredential, signal: AbortSignal): Promise<void> {
  const { matchId, token } = credential;
  const endTime = tablesByToken.get(token)?.match.endTime;
  if (endTime && Date.now() - timestampMs(endTime) > RECENT_MS) return;
  const { lobby, play } = connect({ token });
  const response = await lobby.getMatch({ matchId }, { signal });
  const match = requireField(response.match);
  const running = match.state === MatchState.RUNNING;
  const view = running ? (await play.getView({ matchId }, { signal })).update?.view : undefined;
  tablesByToken.set(token, {
    credential,
    match,
    waiting: view?.waiting,
    rematch: response.rematch,
  });
  if (match.state !== MatchState.LOBBY) updateCredential(credential, { queued: false });
  if (match.endTime)
    updateCredential(credential, {
      ended: match.state === MatchState.ABORTED ? "closed" : "played",
    });
}

/**
 * Lists each seat credential, and the host credential of each match that has no seat credential.
 */
function listVisibleCredentials(): MatchCredential[] {
  const credentials = listCredentials().filter(({ ended }) => ended !== "closed");
  const seated = new Set(credentials.filter(({ seat }) => seat).map(({ matchId }) => matchId));
  return credentials.filter(({ seat, matchId }) => seat ?? !seated.has(matchId));
}

const getSortTime = ({ match }: OwnTable) =>
  timestampMs(requireField(match.endTime ?? match.createTime));

const getCachedTables = (credentials: MatchCredential[]) =>
  credentials
    .flatMap(({ token }) => tablesByToken.get(token) ?? [])
    .sort((a, b) => getSortTime(b) - getSortTime(a));

/** Lists all open tables and the latest `maxFinished` finished ones, each list newest first. */
export async function listOwnTables(maxFinished: number, signal: AbortSignal) {
  let removed = false;
  let error: unknown;
  const me = getIdentity();
  if (me) {
    await checkIdentity(me)
      .then(() => importSeats(maxFinished + 1, signal))
      .catch((failure: unknown) => (error = failure));
  }
  const initialCredentials = listVisibleCredentials();
  const credentialsToRefresh = [
    ...initialCredentials.filter(({ ended }) => !ended),
    ...initialCredentials.filter(({ ended }) => ended).slice(0, maxFinished),
  ];
  await Promise.all(
    credentialsToRefresh.map((credential) =>
      refreshTable(credential, signal).catch((failure: unknown) => {
        if (hasErrorReason(failure, ErrorReason.TOKEN_INVALID, ErrorReason.MATCH_NOT_FOUND)) {
          removed ||= hasErrorReason(failure, ErrorReason.TOKEN_INVALID) && wasRemoved(credential);
          removeCredential(credential);
        } else error = failure;
      }),
    ),
  );
  const credentials = listVisibleCredentials().filter(({ queued }) => !queued);
  const finished = credentials.filter(({ ended }) => ended);
  return {
    open: getCachedTables(credentials.filter(({ ended }) => !ended)),
    finished: getCachedTables(finished).slice(0, maxFinished),
    more: finished.length > maxFinished,
    removed,
    error,
  };
}
