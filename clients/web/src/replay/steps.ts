import type { MatchInfo, ReviewPoint, Update } from "@diktat/client";

const PRIVATE_EVENTS = new Set(["offerMade", "offerClosed"]);

const isPublic = ({ events }: Update) =>
  events.some(({ kind }) => !PRIVATE_EVENTS.has(kind.case ?? ""));

/**
 * Maps `index` in `from` to the corresponding index in `to`, another viewer's updates. Only public
 * updates are counted, since offers are private to each viewer.
 */
export function mapStepIndex(
  from: readonly Update[],
  index: number,
  to: readonly Update[],
): number {
  const publicCount = from.slice(0, index + 1).filter(isPublic).length;
  return (
    to.flatMap((update, updateIndex) => (isPublic(update) ? [updateIndex] : []))[publicCount - 1] ??
    0
  );
}

const listHandovers = (updates: readonly Update[]) =>
  updates
    .flatMap(({ events }) => events)
    .flatMap(({ kind }) => {
      if (kind.case === "seatHandedToBot") return { seat: kind.value.seat, bot: kind.value.bot };
      return kind.case === "seatReclaimed" ? { seat: kind.value.seat, bot: undefined } : [];
    });

/** Returns `match` with its seats as of `index`, ignoring later handovers to bots. */
export function getMatchAtStep(
  match: MatchInfo,
  updates: readonly Update[],
  index: number,
): MatchInfo {
  const all = listHandovers(updates);
  const past = listHandovers(updates.slice(0, index + 1)).reverse();
  const seats = match.seats.map((info) => {
    const isSameSeat = ({ seat }: { seat: string }) => seat === info.seat;
    return all.some(isSameSeat) ? { ...info, houseBot: past.find(isSameSeat)?.bot } : info;
  });
  return { ...match, seats };
}

export const findStepByCursor = (updates: readonly Update[], cursor: number | undefined) =>
  Math.max(
    0,
    updates.findIndex((update) => update.cursor === cursor),
  );

/**
 * Returns each seat's win probability per update. An update without an action repeats the previous
 * values.
 */
export function getProbabilitiesByStep(
  points: readonly ReviewPoint[],
  updates: readonly Update[],
): number[][] {
  const byCursor = new Map(
    points.map(({ cursor, odds: probabilities }) => [cursor, probabilities]),
  );
  let probabilities: number[] = [];
  return updates.map(({ cursor }) => (probabilities = byCursor.get(cursor) ?? probabilities));
}
