import { ErrorReason, type MatchResult } from "@diktat/client";

import { RatingChange, formatPlace, formatUnratedReason } from "../ladder/Outcome";
import { formatDate } from "../ladder/ratings";
import { isolateBidi } from "../names";
import { isKeyRejected } from "../net/account";
import { getIdentity } from "../net/identity";
import { iterateOwnTickets } from "../net/mySeats";
import { connect, hasErrorReason, requireField } from "../net/server";
import { buildHref } from "../routes";
import { LoadMoreButton, usePages } from "../ui/paging";
import { useMessages } from "../messages";
import { joinParts } from "../messages/grammar";

const PAGE_SIZE = 10;

/**
 * Loads a page of results and flags the erased matches. A player also gets their own private ones.
 */
async function loadPage(player: string, pageToken: string, signal: AbortSignal) {
  const listResults = (playerKey?: string) =>
    connect({ playerKey }).players.listResults(
      { player, pageSize: PAGE_SIZE, pageToken },
      { signal },
    );
  let playerKey = getIdentity()?.id === player ? getIdentity()?.key : undefined;
  const page = await listResults(playerKey).catch((error: unknown) => {
    if (!isKeyRejected(error)) throw error;
    playerKey = undefined;
    return listResults();
  });
  const erased = new Set<string>();
  await Promise.all(
    page.results.map(({ matchId }) =>
      connect()
        .lobby.getMatch({ matchId }, { signal })
        .catch((error: unknown) => {
          if (hasErrorReason(error, ErrorReason.MATCH_NOT_FOUND)) erased.add(matchId);
        }),
    ),
  );
  if (playerKey && erased.size) {
    for await (const { match } of iterateOwnTickets(signal)) {
      erased.delete(requireField(match).id);
      if (!erased.size) break;
    }
  }
  const rows = page.results.map((result) => ({ result, erased: erased.has(result.matchId) }));
  return { rows, nextPageToken: page.nextPageToken };
}

function Row({ result, erased, player }: { result: MatchResult; erased: boolean; player: string }) {
  const messages = useMessages();
  const { ladders, lobby, players, table, locale } = messages;
  const ownResult = requireField(result.seats.find(({ playerId }) => playerId === player));
  const others = result.seats
    .filter((seat) => seat !== ownResult)
    .map(({ name }) => (name ? isolateBidi(name) : players.someoneDeleted));
  const cells = (
    <>
      <strong>
        {formatPlace(result, ownResult, messages)} <RatingChange seat={ownResult} />
      </strong>
      <span class="hint">
        {joinParts(
          " · ",
          lobby.against(others),
          result.endTime && formatDate(result.endTime, locale),
          result.ladderId || ladders.casual,
          ownResult.forfeited && players.forfeited,
          formatUnratedReason(result, messages),
        )}
      </span>
      <span class="enter">{erased ? players.erased : table.replay}</span>
    </>
  );
  const link = buildHref({ page: "replay", matchId: result.matchId, invitation: "" });
  return <li>{erased ? <div>{cells}</div> : <a href={link}>{cells}</a>}</li>;
}

export function History({ player }: { player: string }) {
  const { lobby, players } = useMessages();
  const paged = usePages((pageToken, signal) => loadPage(player, pageToken, signal));
  const rows = paged.pages.flatMap((page) => page.rows);
  return (
    <section class="column history">
      <h2>{players.recent}</h2>
      {!rows.length && paged.busy && <p class="hint">{lobby.loading}</p>}
      {!rows.length && !paged.loadMore && <p class="hint">{players.noMatches}</p>}
      <ul class="tables">
        {rows.map((row) => (
          <Row key={row.result.matchId} {...row} player={player} />
        ))}
      </ul>
      <LoadMoreButton paged={paged} />
    </section>
  );
}
