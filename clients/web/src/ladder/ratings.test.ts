import { create } from "@bufbuild/protobuf";
import { LadderStandingSchema, SeatResultSchema } from "@diktat/client";
import { expect, test } from "vitest";

import { en } from "../messages/en";
import { fr } from "../messages/fr";
import { formatRatingChange, formatBotComparison } from "./ratings";

const bots = Object.entries({ search: 1700, heuristic: 1500, random: 800 }).map(([name, value]) =>
  create(LadderStandingSchema, { player: { name }, rating: { value }, games: 1 }),
);

test.each([
  [1900, "above search"],
  [1600, "between heuristic and search"],
  [1500.4, "level with heuristic"],
  [1499, "between random and heuristic"],
  [-20, "below random"],
])("%d is %s", (value, expected) => {
  expect(formatBotComparison(value, bots, en)).toBe(expected);
});

test("a bot with no games, or with a provisional rating, gives no label", () => {
  const unranked = [
    { player: { name: "diplomat" }, rating: { value: 1850 } },
    { player: { name: "novice" }, rating: { value: 1800, provisional: true }, games: 2 },
  ].map((fields) => create(LadderStandingSchema, fields));
  expect(formatBotComparison(1900, unranked, en)).toBe("");
  expect(formatBotComparison(1900, [...unranked, ...bots], en)).toBe("above search");
});

test("a change is the difference of the ratings as shown", () => {
  const formatChange = (before: number, after: number) =>
    formatRatingChange(
      create(SeatResultSchema, { before: { value: before }, after: { value: after } }),
    );
  expect([formatChange(1500.4, 1500.6), formatChange(1500, 1437.2)]).toEqual(["+1", "\u221263"]);
  expect(formatRatingChange(create(SeatResultSchema))).toBeUndefined();
});

test("places are ordinals", () => {
  const places = [1, 2, 3, 4];
  expect(places.map((n) => en.ladders.place(n, 4).slice(0, 3)).join()).toBe("1st,2nd,3rd,4th");
  expect(fr.ladders.place(1, 4)).toBe("1re place sur 4");
});
