/** Formats ratings and results. */

import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import type { Ladder, LadderStanding, SeatResult } from "@diktat/client";

import { MAIN_LADDER } from "../routes";
import type { Words } from "../messages";

export const getLadderName = ({ id, name }: Pick<Ladder, "id" | "name">, { ladders }: Words) =>
  id === MAIN_LADDER ? ladders.main : name;

export const hasEnded = ({ endTime }: Ladder) => !!endTime && timestampDate(endTime) <= new Date();

export const formatDate = (time: Timestamp, locale: string) =>
  timestampDate(time).toLocaleDateString(locale, { dateStyle: "medium" });

/** Formats the difference of the rounded ratings, so that it matches the displayed values. */
export function formatRatingChange({ before, after }: SeatResult): string | undefined {
  if (!before || !after) return undefined;
  const points = Math.round(after.value) - Math.round(before.value);
  return `${points < 0 ? "\u2212" : "+"}${Math.abs(points)}`;
}

/** Returns whether `standing` has a rank, and so whether other ratings can be compared with it. */
export const isRanked = ({ games, rating }: LadderStanding) => games > 0 && !rating?.provisional;

/** Compares `value` with the ranked bots of `allBots`, sorted best first. Returns "" if none is. */
export function formatBotComparison(
  value: number,
  allBots: LadderStanding[],
  { ladders }: Words,
): string {
  const houseBots = allBots.filter(isRanked);
  const getDifference = ({ rating }: LadderStanding) =>
    Math.round(rating?.value ?? 0) - Math.round(value);
  const equalBot = houseBots.find((bot) => getDifference(bot) === 0)?.player?.name;
  const higherBot = houseBots.findLast((bot) => getDifference(bot) > 0)?.player?.name;
  const lowerBot = houseBots.find((bot) => getDifference(bot) < 0)?.player?.name;
  if (equalBot) return ladders.levelWith(equalBot);
  if (higherBot && lowerBot) return ladders.between(lowerBot, higherBot);
  return higherBot ? ladders.below(higherBot) : lowerBot ? ladders.above(lowerBot) : "";
}
