/**
 * Manages this browser's single seat in the server's queue, held only while a queue page is open.
 */

import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { type Client, ErrorReason, newToken } from "@diktat/client";

import type { QueueRoute } from "../routes";
import {
  listCredentials,
  updateCredential,
  removeCredential,
  activateCredential,
  type MatchCredential,
  getStoredCredential,
  getTabCredential,
} from "./credentials";
import {
  connect,
  connectWithKeepalive,
  connectWithKey,
  hasErrorReason,
  toCredential,
  getPlayerName,
  requireField,
  getDefaultPack,
} from "./server";
import { localStore } from "./storage";

const TAB_ID = newToken();

let previousTask: Promise<unknown> = Promise.resolve();

/** Runs `task` after all earlier tasks, so that a seat is released before the next is taken. */
function runSerially<T>(task: () => Promise<T>): Promise<T> {
  const result = previousTask.then(task, task);
  previousTask = result.catch(() => undefined);
  return result;
}

/** Leaves the queue. Returns false, and keeps the credential, if the match has already started. */
async function leaveQueue(credential: MatchCredential, client: Client): Promise<boolean> {
  try {
    await client.lobby.leaveMatch({ matchId: credential.matchId });
  } catch (error) {
    if (hasErrorReason(error, ErrorReason.ALREADY_STARTED)) {
      updateCredential(credential, { queued: false });
      return false;
    }
    if (!hasErrorReason(error, ErrorReason.TOKEN_INVALID, ErrorReason.MATCH_NOT_FOUND)) throw error;
  }
  removeCredential(credential);
  return true;
}

/** Joins the queue, and leaves it if `signal` aborts or the page closes before the match starts. */
export function joinQueue(route: QueueRoute, signal: AbortSignal): Promise<MatchCredential> {
  localStore.set("queue", TAB_ID);
  return runSerially(async () => {
    for (const old of listCredentials().filter(({ queued }) => queued)) {
      const reloaded = getTabCredential(old.matchId)?.token === old.token;
      if (!(await leaveQueue(old, connect({ token: old.token }))) && reloaded) return old;
    }
    const packId = route.pack || (await getDefaultPack()).id;
    signal.throwIfAborted();
    const { ticket } = await connectWithKey().lobby.joinQueue({
      name: getPlayerName(),
      tableSize: route.seats,
      packId,
      timeLimit: route.clockMs ? durationFromMs(route.clockMs) : undefined,
    });
    const credential = activateCredential({ ...toCredential(requireField(ticket)), queued: true });
    // If this fails, the credential stays marked as queued, and the next `joinQueue` releases it.
    const releaseSeat = () =>
      void runSerially(
        async () =>
          getStoredCredential(credential)?.queued &&
          leaveQueue(credential, connectWithKeepalive(credential.token)),
      ).catch(() => undefined);
    if (signal.aborted) releaseSeat();
    signal.addEventListener("abort", releaseSeat);
    addEventListener("pagehide", releaseSeat, { signal });
    return credential;
  });
}

export const isQueuedInAnotherTab = () => localStore.get("queue") !== TAB_ID;
