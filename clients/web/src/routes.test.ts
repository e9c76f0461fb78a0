import { expect, test } from "vitest";

import { buildHref, parseRoute, type Route } from "./routes";

test.each<Route>([
  { page: "home" },
  { page: "new" },
  { page: "me", ladderId: "" },
  { page: "me", ladderId: "club" },
  { page: "rated", ladderId: "main" },
  { page: "ladder", ladderId: "club", invitation: "code" },
  { page: "player", player: "Žofie / 100%?" },
  { page: "queue", seats: 3, pack: "", clockMs: 0 },
  { page: "queue", seats: 2, pack: "a b", clockMs: 1500 },
  { page: "match", matchId: "abc", invitation: "" },
  { page: "replay", matchId: "abc", invitation: "a&b=c?d" },
])("parseRoute inverts buildHref: %o", (route) => {
  expect(parseRoute(buildHref(route))).toEqual(route);
});

test("parseRoute ignores unknown query parameters", () => {
  const route = parseRoute("#/match/abc?invitation=code&grpc=50051");
  expect(route).toEqual({ page: "match", matchId: "abc", invitation: "code" });
});

test.each(["", "#", "#/match", "#/match/", "#/%", "#/elsewhere/abc"])(
  "%j parses to the home route",
  (hash) => {
    expect(parseRoute(hash)).toEqual({ page: "home" });
  },
);
