import { PlayerKind } from "@diktat/client";
import { useState } from "preact/hooks";

import { KindTag } from "../ladder/parts";
import { formatDate } from "../ladder/ratings";
import { connect, requireField } from "../net/server";
import { buildHref } from "../routes";
import { Field, Select } from "../ui/fields";
import { Page, LoadingPage, ErrorMessage } from "../ui/Page";
import { useLoaded } from "../ui/tasks";
import { useMessages } from "../messages";
import { History } from "./History";
import { LadderRecord, loadRecord } from "./LadderRecord";
import { Links } from "./Links";

async function loadPlayer(idOrName: string, ladderId: string, signal: AbortSignal) {
  const { players } = connect();
  const { standings, bots, ...response } = await players.getPlayer(
    { player: idOrName },
    { signal },
  );
  const player = requireField(response.player);
  const standing = standings.find((candidate) => candidate.ladderId === ladderId) ?? standings[0];
  const [record, owner] = await Promise.all([
    standing && loadRecord(standing, signal),
    player.ownerId === player.id
      ? undefined
      : players.getPlayer({ player: player.ownerId }, { signal }),
  ]);
  return { player, standings, bots, record, owner: owner?.player };
}

export function PlayerPage({ idOrName }: { idOrName: string }) {
  const { ladders, players, locale } = useMessages();
  const [ladderId, setLadderId] = useState("");
  const { value, error } = useLoaded(ladderId, (_, signal) =>
    loadPlayer(idOrName, ladderId, signal),
  );
  if (!value) return <LoadingPage error={error} />;
  const { player, standings, bots, record, owner } = value;
  if (!player.name) {
    return (
      <Page title={players.deletedTitle} nav={<Links />}>
        <p>{players.deletedHint}</p>
      </Page>
    );
  }
  const isHouseBot = player.kind === PlayerKind.HOUSE_BOT;
  const related = owner?.name ? [owner] : bots;
  return (
    <Page title={player.name} nav={<Links />}>
      <p class="hint">
        <KindTag player={player} />{" "}
        {isHouseBot
          ? players.houseBotHint
          : players.since(formatDate(requireField(player.createTime), locale))}
      </p>
      {related.length > 0 && (
        <p class="buttons related">
          <span class="hint">{owner?.name ? players.owner : players.bots}</span>
          {related.map(({ id, name }) => (
            <a key={id} href={buildHref({ page: "player", player: id })}>
              <bdi>{name}</bdi>
            </a>
          ))}
        </p>
      )}
      {player.banned && <p class="problem">{players.banned}</p>}
      {standings.length > 1 && (
        <Field label={ladders.ladder}>
          <Select
            name="ladder"
            value={ladderId || (record?.ladder.id ?? "")}
            options={standings.map((candidate) => [candidate.ladderId, candidate.ladderId])}
            onChange={setLadderId}
          />
        </Field>
      )}
      <ErrorMessage error={error} />
      {record ? <LadderRecord {...record} /> : <p>{players.noRating}</p>}
      {!isHouseBot && <History player={player.id} />}
    </Page>
  );
}
