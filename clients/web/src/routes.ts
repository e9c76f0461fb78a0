/**
 * Routes are in the URL fragment, so the server serves one page and never receives an invitation in
 * a URL.
 */

import { durationMs } from "@bufbuild/protobuf/wkt";
import type { MatchInfo } from "@diktat/client";

export interface MatchRoute {
  page: "match" | "replay";
  matchId: string;
  invitation: string;
}

/** Each field is empty or 0 for the server's default. */
export interface QueueRoute {
  page: "queue";
  seats: number;
  pack: string;
  clockMs: number;
}

export interface LadderRoute {
  page: "ladder";
  ladderId: string;
  invitation: string;
}

export type Route =
  | { page: "home" | "new" | "ladders" | "league" }
  /** `me` may name the ladder on which its visitor wants to play. */
  | { page: "me" | "rated"; ladderId: string }
  /** By id or by name. */
  | { page: "player"; player: string }
  | LadderRoute
  | QueueRoute
  | MatchRoute;

export const MAIN_LADDER = "main";

function tryDecode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** Returns the route of the queue that fills this lobby. */
export const getQueueRoute = ({ tableSize, packId, timeLimit }: MatchInfo): QueueRoute => ({
  page: "queue",
  seats: tableSize,
  pack: packId,
  clockMs: timeLimit ? durationMs(timeLimit) : 0,
});

export function parseRoute(hash: string): Route {
  const [path = "", query] = hash.replace(/^#\/?/, "").split("?");
  const [page, id = ""] = path.split("/").map(tryDecode);
  const fields = new URLSearchParams(query);
  const parseCount = (name: string) => Number(/^\d{1,10}$/.exec(fields.get(name) ?? "")?.[0] ?? 0);
  const invitation = fields.get("invitation") ?? "";
  if (page === "new" || page === "ladders" || page === "league") return { page };
  if (page === "me") return { page, ladderId: id };
  if (page === "rated") return { page, ladderId: id || MAIN_LADDER };
  if (page === "ladder") return { page, ladderId: id || MAIN_LADDER, invitation };
  if (page === "player" && id) return { page, player: id };
  if (page === "queue") {
    return {
      page,
      seats: parseCount("seats"),
      pack: fields.get("pack") ?? "",
      clockMs: parseCount("clockMs"),
    };
  }
  if ((page === "match" || page === "replay") && id) return { page, matchId: id, invitation };
  return { page: "home" };
}

export function buildHref(route: Route): string {
  if (route.page === "home") return "#/";
  if (route.page === "queue") {
    const { page, ...fields } = route;
    const nonDefaultFields = Object.entries(fields).filter(([, value]) => value);
    return `#/${page}?${new URLSearchParams(nonDefaultFields.map(([name, value]) => [name, String(value)]))}`;
  }
  const id =
    ("matchId" in route && route.matchId) ||
    ("ladderId" in route && route.ladderId) ||
    ("player" in route && route.player);
  const invitation = "invitation" in route && route.invitation;
  const query = invitation ? `?invitation=${encodeURIComponent(invitation)}` : "";
  return `#/${route.page}${id ? `/${encodeURIComponent(id)}` : ""}${query}`;
}

export const buildAbsoluteUrl = (route: Route) =>
  location.origin + location.pathname + buildHref(route);

export function goToMatch(matchId: string, invitation = ""): void {
  location.hash = buildHref({ page: "match", matchId, invitation });
}

/** Builds the invitation URL. It contains no token; `grpc` lets a terminal client use it too. */
export function buildInvitationUrl(matchId: string, invitation: string, grpcPort: number): string {
  const port = grpcPort ? `${invitation ? "&" : "?"}grpc=${grpcPort}` : "";
  return buildAbsoluteUrl({ page: "match", matchId, invitation }) + port;
}
