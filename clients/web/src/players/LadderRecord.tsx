import { timestampMs } from "@bufbuild/protobuf/wkt";
import { type Ladder, type LadderStanding, PlayerKind } from "@diktat/client";

import { Emblem } from "../art/Emblem";
import { RatingSummary } from "../ladder/parts";
import { isRanked, getLadderName } from "../ladder/ratings";
import { getFactionName } from "../names";
import { connect, getPackByDigest, requireField } from "../net/server";
import { buildHref } from "../routes";
import { useMessages } from "../messages";
import { RatingChart } from "./RatingChart";

const CHARTED_MATCHES = 100;

export async function loadRecord(standing: LadderStanding, signal: AbortSignal) {
  const client = connect();
  const { ladderId } = standing;
  const { id: player, kind } = requireField(standing.player);
  const [top, page] = await Promise.all([
    client.ladder.getStandings({ ladderId, pageSize: 1 }, { signal }),
    kind === PlayerKind.HOUSE_BOT
      ? undefined
      : client.players.listResults({ player, ladderId, pageSize: CHARTED_MATCHES }, { signal }),
  ]);
  const ladder: Ladder = requireField(top.ladder);
  const seats = (page?.results ?? [])
    .toSorted((a, b) => timestampMs(requireField(a.endTime)) - timestampMs(requireField(b.endTime)))
    .flatMap(({ seats }) => seats.filter(({ playerId, after }) => playerId === player && after));
  const ratings = [seats[0]?.before, ...seats.map(({ after }) => after)].filter(
    (rating) => !!rating,
  );
  const pack = await getPackByDigest(ladder.packDigest);
  return { standing, ladder, pack, ratings, houseBots: top.houseBots };
}

/** A player's rating on one ladder, its history, and their results by faction. */
export function LadderRecord(record: Awaited<ReturnType<typeof loadRecord>>) {
  const { standing, ladder, pack, ratings, houseBots } = record;
  const messages = useMessages();
  const { ladders, lobby, players, locale } = messages;
  const getFactionIndex = (faction: string) =>
    Math.max(
      0,
      pack.factions.findIndex(({ id }) => id === faction),
    );
  return (
    <section class="column">
      <h2>
        <a href={buildHref({ page: "ladder", ladderId: ladder.id, invitation: "" })}>
          <bdi>{getLadderName(ladder, messages)}</bdi>
        </a>
      </h2>
      <RatingSummary label={ladders.rating} standing={standing} houseBots={houseBots} />
      {ratings.length > 1 && (
        <RatingChart ratings={ratings} houseBots={houseBots.filter(isRanked)} />
      )}
      <table class="figures by-faction">
        <caption class="unseen">{players.byFaction}</caption>
        <thead>
          <tr>
            {[lobby.faction, ladders.gamesHeading, players.wins, players.share].map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {standing.factions.map(({ faction, games, wins }) => (
            <tr key={faction}>
              <th scope="row">
                <Emblem colorIndex={getFactionIndex(faction)} />{" "}
                {getFactionName(pack, faction, messages)}
              </th>
              <td>{games}</td>
              <td>{wins}</td>
              <td>{(wins / (games || 1)).toLocaleString(locale, { style: "percent" })}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
