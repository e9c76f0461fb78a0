import { type MatchResult, type SeatResult, UnratedReason } from "@diktat/client";

import { requireField } from "../net/server";
import { buildHref } from "../routes";
import { ErrorMessage } from "../ui/Page";
import { useLoaded } from "../ui/tasks";
import type { MatchSession } from "../matchSession";
import { useMessages, type Words } from "../messages";
import { joinParts } from "../messages/grammar";
import { RatingValue } from "./parts";
import { formatRatingChange } from "./ratings";

export const formatPlace = ({ seats }: MatchResult, ownResult: SeatResult, { ladders }: Words) =>
  ownResult.place ? ladders.place(ownResult.place, seats.length) : ladders.noPlace;

export const formatUnratedReason = (
  { rated, ladderId, unratedReason }: MatchResult,
  { ladders }: Words,
) =>
  !rated &&
  !!ladderId &&
  ladders.unrated[unratedReason in UnratedReason ? unratedReason : UnratedReason.UNSPECIFIED];

export function RatingChange({ seat }: { seat: SeatResult }) {
  const points = formatRatingChange(seat);
  if (!points) return null;
  return <b class={`change ${points.startsWith("+") ? "up" : "down"}`}>{points}</b>;
}

/** The result of a finished ladder match for the viewer's seat. */
export function Outcome({ session: { client, match, credential } }: { session: MatchSession }) {
  const messages = useMessages();
  const { ladders, lobby } = messages;
  const { value: result, error } = useLoaded(match.id, async (matchId, signal) =>
    requireField((await client.players.getResult({ matchId }, { signal })).result),
  );
  const ownResult = result?.seats.find(({ seat }) => seat === credential?.seat);
  return (
    <div class="outcome" role="status">
      {!result && error === undefined && <span class="hint">{lobby.loading}</span>}
      {result && ownResult && <strong>{formatPlace(result, ownResult, messages)}</strong>}
      {ownResult?.before && ownResult.after && (
        <span>
          {ladders.yourRating} {Math.round(ownResult.before.value)} →{" "}
          <RatingValue rating={ownResult.after} /> <RatingChange seat={ownResult} />
        </span>
      )}
      {result && (
        <span class="hint">
          {joinParts(
            " ",
            ownResult?.forfeited && ladders.forfeited,
            formatUnratedReason(result, messages),
            result.rated && ownResult && !ownResult.after && ladders.rebuilding,
          )}{" "}
          <a href={buildHref({ page: "ladder", ladderId: match.ladderId, invitation: "" })}>
            {ladders.standings}
          </a>
        </span>
      )}
      <ErrorMessage error={error} />
    </div>
  );
}
