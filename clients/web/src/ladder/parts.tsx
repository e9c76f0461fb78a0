import { durationMs } from "@bufbuild/protobuf/wkt";
import {
  type Ladder,
  type LadderStanding,
  type Player,
  PlayerKind,
  type Rating,
} from "@diktat/client";

import { Icon } from "../art/Icon";
import { useIdentity } from "../net/identity";
import { requireField } from "../net/server";
import { buildHref } from "../routes";
import { formatDuration } from "../ui/Countdown";
import { useMessages, type Words } from "../messages";
import { joinParts } from "../messages/grammar";
import { formatDate, hasEnded, formatBotComparison } from "./ratings";

export function formatLadderSettings(ladder: Ladder, { ladders, locale }: Words): string {
  const { tableSize, timeLimit, byInvitation, endTime, matches } = ladder;
  return joinParts(
    " · ",
    ladders.seats(tableSize),
    timeLimit && ladders.eachChoice(formatDuration(durationMs(timeLimit) / 1000, locale)),
    ladders.games(matches),
    byInvitation && ladders.byInvitation,
    !ladder.houseBots && ladders.noHouseBots,
    !ladder.publicRecords && ladders.privateRecords,
    endTime && (hasEnded(ladder) ? ladders.ended : ladders.ends)(formatDate(endTime, locale)),
  );
}

/** Returns the target of "Play a rated game": the account page if the user is not signed in. */
export function usePlayLink(ladderId: string): string {
  return buildHref({ page: useIdentity() ? "rated" : "me", ladderId });
}

export function RatingValue({ rating }: { rating: Rating | undefined }) {
  if (!rating) return null;
  return (
    <span class="rating">
      <b>{Math.round(rating.value)}</b>
      {rating.uncertainty > 0 && <small> ±&nbsp;{Math.round(rating.uncertainty)}</small>}
    </span>
  );
}

export function KindTag({ player }: { player: Player }) {
  const { players } = useMessages();
  if (player.kind !== PlayerKind.BOT && player.kind !== PlayerKind.HOUSE_BOT) return null;
  return (
    <span class="chip">
      <Icon name="bot" />
      {player.kind === PlayerKind.BOT ? players.bot : players.houseBot}
    </span>
  );
}

interface SummaryProps {
  label: string;
  standing: LadderStanding;
  houseBots: LadderStanding[];
}

/** A player's rating, with its comparison to the house bots and the game counts. */
export function RatingSummary({ label, standing, houseBots }: SummaryProps) {
  const messages = useMessages();
  const { ladders } = messages;
  const { value, provisional, uncertainty } = requireField(standing.rating);
  return (
    <div class="rating-summary">
      <p>
        <span class="hint">{label}</span>
        <RatingValue rating={standing.rating} />
      </p>
      <p>
        <strong>
          {uncertainty > 0 ? formatBotComparison(value, houseBots, messages) : ladders.fixed}
        </strong>
        <span class="hint">
          {joinParts(
            " · ",
            ladders.games(standing.games),
            ladders.wins(standing.wins),
            provisional && ladders.provisional,
          )}
        </span>
      </p>
    </div>
  );
}
