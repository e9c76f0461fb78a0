/** Clients for the server that served this page. */

import { timestampMs } from "@bufbuild/protobuf/wkt";
import type { Interceptor } from "@connectrpc/connect";
import { createConnectTransport } from "@connectrpc/connect-web";
import {
  Client,
  type ClientOptions,
  DiktatError,
  type ErrorReason,
  type Pack,
  type Ticket,
} from "@diktat/client";

import { getIdentity } from "./identity";
import { recordResponse, recordFailure } from "./outage";
import { activateCredential, type MatchCredential, saveCredential } from "./credentials";
import { getSessionId, SESSION_HEADER } from "./session";
import { localStore, sessionStore } from "./storage";

/** The default retry timeout. It is short because the user is waiting for the result. */
const RETRY_TIMEOUT_MS = 5_000;

const END_SESSION_RETRY_MS = 600_000;

const recordResponses: Interceptor = (next) => async (request) => {
  const response = await next(request);
  recordResponse();
  return response;
};

/**
 * Moves the token to `diktat-token`, since a proxy with basic authentication needs `authorization`.
 */
const moveTokenHeader: Interceptor = (next) => (request) => {
  const { header } = request;
  const token = header.get("authorization")?.replace("Bearer ", "");
  header.delete("authorization");
  if (token) header.set("diktat-token", token);
  return next(request);
};

const addSessionId: Interceptor = (next) => (request) => {
  const { header } = request;
  if (header.has("diktat-player-key") && !header.has(SESSION_HEADER))
    header.set(SESSION_HEADER, getSessionId());
  return next(request);
};

const interceptors = [moveTokenHeader, addSessionId, recordResponses];
const transportOptions = { baseUrl: ".", useBinaryFormat: true, interceptors };
const transport = createConnectTransport(transportOptions);
const keepaliveTransport = createConnectTransport({
  ...transportOptions,
  fetch: (input, init) => fetch(input, { ...init, keepalive: true }),
});

/** Starts a page-wide outage if `error` is a connection error. */
export const reportFailure = (error: unknown) =>
  recordFailure(error, () => new Client(transport, { patienceMs: 0 }).lobby.getServerInfo({}));

export const connect = ({ onRetry, ...options }: ClientOptions = {}) =>
  new Client(transport, {
    patienceMs: RETRY_TIMEOUT_MS,
    ...options,
    onRetry(error) {
      reportFailure(error);
      onRetry?.(error);
    },
  });

/** Creates a client with the API key and the player key, for calls that may create a match. */
export const connectWithKey = (options?: ClientOptions) =>
  connect({ apiKey: sessionStore.get("key")?.trim(), playerKey: getIdentity()?.key, ...options });

/** Creates a client whose requests are sent even while the page is unloading. */
export const connectWithKeepalive = (token: string) =>
  new Client(keepaliveTransport, { token, patienceMs: RETRY_TIMEOUT_MS });

/** Revokes the session's tokens and ends its streams, even if the page closes meanwhile. */
export const endSession = (playerKey: string, sessionId: string) =>
  new Client(keepaliveTransport, {
    playerKey,
    patienceMs: END_SESSION_RETRY_MS,
  }).players.endSession({}, { headers: { [SESSION_HEADER]: sessionId } });

export const hasErrorReason = (error: unknown, ...reasons: ErrorReason[]) =>
  error instanceof DiktatError && reasons.includes(error.reason);

export const getPlayerName = () => localStore.get("name")?.trim() ?? "";

export function toCredential(
  { match, seat, seatToken }: Ticket,
  invitation = "",
): Omit<MatchCredential, "time"> {
  const player = match?.seats.find((info) => info.seat === seat)?.playerId;
  return {
    matchId: match?.id ?? "",
    seat,
    token: seatToken,
    invitation,
    ...(player && { player }),
  };
}

export const activateTicket = (ticket: Ticket, invitation = ""): MatchCredential =>
  activateCredential(toCredential(ticket, invitation));

/** Saves the credential of a seat that was taken on another device. */
export function importTicket(ticket: Ticket): MatchCredential {
  const { createTime, endTime } = requireField(ticket.match);
  const time = timestampMs(requireField(createTime));
  return saveCredential({ ...toCredential(ticket), time, ...(endTime && { ended: "played" }) });
}

const responseCache = new Map<string, Promise<unknown>>();

/** Returns the cached result for `key`, calling `load` on a miss. Failures are not cached. */
function getOrLoad<T>(key: string, load: () => Promise<T>): Promise<T> {
  const response = (responseCache.get(key) as Promise<T> | undefined) ?? load();
  responseCache.set(key, response);
  response.catch(() => responseCache.delete(key));
  return response;
}

export const getServerInfo = () => getOrLoad("info", () => connect().lobby.getServerInfo({}));

/** Lists the server's packs, with the default pack first. */
const listPackSummaries = async () => (await connect().lobby.listPacks({})).packs;

export const getDefaultPack = async () => requireField((await listPackSummaries())[0]);

/** Loads every full pack, since summaries lack the localized names. The default pack is first. */
export const listPacks = async () =>
  Promise.all((await listPackSummaries()).map(({ digest }) => getPackByDigest(digest)));

export const getPackByDigest = (digest: string): Promise<Pack> =>
  getOrLoad(digest, async () =>
    requireField((await connect().lobby.getPack({ key: { case: "digest", value: digest } })).pack),
  );

/**
 * Returns `field`, which the contract requires but its generated type makes optional, or throws.
 */
export function requireField<T>(field: T | undefined): T {
  if (field === undefined)
    throw new TypeError("a required field is missing from the server response");
  return field;
}
