import type { Ladder, LadderStanding } from "@diktat/client";
import { useEffect, useState } from "preact/hooks";

import { isKeyRejected } from "../net/account";
import { getIdentity, useIdentity } from "../net/identity";
import { saveInvitation, getSavedInvitation } from "../net/ladder";
import { connect, requireField } from "../net/server";
import { Links } from "../players/Links";
import { buildAbsoluteUrl, buildHref, type LadderRoute } from "../routes";
import { CopyField } from "../ui/CopyField";
import { Page, LoadingPage } from "../ui/Page";
import { LoadMoreButton, usePages } from "../ui/paging";
import { useLoaded } from "../ui/tasks";
import { useMessages } from "../messages";
import { LeagueSettings } from "./LeagueSettings";
import { KindTag, RatingValue, RatingSummary, formatLadderSettings, usePlayLink } from "./parts";
import { hasEnded, getLadderName } from "./ratings";

const PAGE_SIZE = 25;

/** Loads the signed-in player's standing and, if they own the ladder, its invitation. */
async function loadOwnStanding(ladderId: string, signal: AbortSignal) {
  const me = getIdentity();
  if (!me) return {};
  const { players, ladder } = connect({ playerKey: me.key });
  try {
    const [player, league] = await Promise.all([
      players.getPlayer({}, { signal }),
      ladder.getLadder({ ladderId }, { signal }),
    ]);
    const standing = player.standings.find((candidate) => candidate.ladderId === league.ladder?.id);
    return { standing, invitation: league.invitation };
  } catch (error) {
    if (isKeyRejected(error)) return {};
    throw error;
  }
}

function Row({ standing, isOwn }: { standing: LadderStanding; isOwn: boolean }) {
  const { ladders, lobby } = useMessages();
  const player = requireField(standing.player);
  return (
    <tr class={isOwn ? "mine" : undefined}>
      <td>
        {standing.rank || (
          <>
            <span aria-hidden>–</span>
            <span class="unseen">{ladders.unranked}</span>
          </>
        )}
      </td>
      <th scope="row">
        <a href={buildHref({ page: "player", player: player.id })}>
          <bdi>{player.name}</bdi>
        </a>{" "}
        <KindTag player={player} /> {isOwn && <span class="chip">{lobby.you}</span>}
      </th>
      <td>
        <RatingValue rating={standing.rating} />
        {standing.rating?.provisional && <small class="provisional">{ladders.provisional}</small>}
      </td>
      <td>{standing.games}</td>
    </tr>
  );
}

export function Standings({ route: { ladderId, invitation } }: { route: LadderRoute }) {
  const messages = useMessages();
  const { ladders, lobby } = messages;
  const me = useIdentity();
  const playLink = usePlayLink(ladderId);
  useEffect(() => {
    if (invitation) saveInvitation(ladderId, invitation);
  }, [ladderId, invitation]);
  const own = useLoaded(me?.id ?? "", (_, signal) => loadOwnStanding(ladderId, signal));
  const paged = usePages((pageToken, signal) =>
    connect().ladder.getStandings({ ladderId, pageSize: PAGE_SIZE, pageToken }, { signal }),
  );
  const [updatedLadder, setUpdatedLadder] = useState<Ladder>();
  const [first] = paged.pages;
  if (!first || !own.value) return <LoadingPage error={paged.error ?? own.error} />;

  const ladder = updatedLadder ?? requireField(first.ladder);
  const code = [own.value.invitation, invitation, getSavedInvitation(ladderId)].find(Boolean);
  // Deduplicate: a player whose rating drops between two requests appears on both pages.
  const rows = paged.pages
    .flatMap(({ standings }) => standings)
    .filter(
      (row, index, all) => all.findIndex(({ player }) => player?.id === row.player?.id) === index,
    );
  return (
    <Page title={getLadderName(ladder, messages)} nav={<Links />}>
      <p class="hint">{formatLadderSettings(ladder, messages)}</p>
      {own.value.standing && (
        <RatingSummary
          label={ladders.yourRating}
          standing={own.value.standing}
          houseBots={first.houseBots}
        />
      )}
      {!hasEnded(ladder) && (
        <a class="button primary" href={playLink}>
          {ladders.play}
        </a>
      )}
      {ladder.rebuilding && <p class="notice">{ladders.rebuilding}</p>}
      {ladder.byInvitation && !code && <p class="hint">{ladders.needsInvitation}</p>}
      {ladder.byInvitation && code && (
        <div>
          <CopyField
            label={lobby.invitation}
            name="invitation"
            value={buildAbsoluteUrl({ page: "ladder", ladderId, invitation: code })}
          />
          <p class="hint">{ladders.invitationHint}</p>
        </div>
      )}
      <table class="figures standings">
        <caption class="unseen">{ladders.standings}</caption>
        <thead>
          <tr>
            {[ladders.rank, ladders.player, ladders.rating, ladders.gamesHeading].map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <Row key={row.player?.id} standing={row} isOwn={row.player?.id === me?.id} />
          ))}
        </tbody>
      </table>
      <LoadMoreButton paged={paged} />
      <p class="hint">{ladders.legend}</p>
      {me?.id === ladder.ownerId && <LeagueSettings ladder={ladder} onSaved={setUpdatedLadder} />}
    </Page>
  );
}
