import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { useState } from "preact/hooks";

import { Panorama } from "../art/Skyline";
import { usePlayLink } from "../ladder/parts";
import {
  connectWithKey,
  activateTicket,
  getPackByDigest,
  getPlayerName,
  requireField,
  getDefaultPack,
} from "../net/server";
import { localStore } from "../net/storage";
import { Links } from "../players/Links";
import { goToMatch, buildHref, MAIN_LADDER } from "../routes";
import { Field, KeyField, NameField, Select } from "../ui/fields";
import { Header, ErrorMessage, useTitle } from "../ui/Page";
import { useTask } from "../ui/tasks";
import { useMessages } from "../messages";
import { PACES_MS, TABLE_SIZES } from "./NewTable";
import { OwnTables, PublicTables } from "./Tables";

const DEFAULT_SEAT_COUNT = 4;
/** House bots, from the weakest to the strongest. The first and the last also trade and chat. */
const LEVELS = ["novice", "heuristic", "search", "diplomat"] as const;

async function startBotMatch(seats: number, bot: string): Promise<void> {
  const client = connectWithKey();
  const pack = await getPackByDigest((await getDefaultPack()).digest);
  const ownFaction = pack.factions[Math.floor(Math.random() * pack.factions.length)];
  const opponents = pack.factions.filter((faction) => faction !== ownFaction).slice(0, seats - 1);
  const { match, invitation } = await client.lobby.createMatch({
    settings: {
      packId: pack.id,
      tableSize: opponents.length + 1,
      botPace: durationFromMs(PACES_MS.steady),
      unlisted: true,
      startWhenFull: true,
    },
    houseBots: opponents.map(({ id }) => ({ faction: id, bot })),
  });
  const matchId = requireField(match).id;
  const { ticket } = await client.lobby.joinMatch({
    matchId,
    invitation,
    name: getPlayerName(),
    faction: ownFaction?.id,
  });
  activateTicket(requireField(ticket), invitation);
  goToMatch(matchId, invitation);
}

export function Home() {
  const { ladders, lobby } = useMessages();
  const ratedLink = usePlayLink(MAIN_LADDER);
  const task = useTask();
  const [seats, setSeats] = useState(
    () =>
      TABLE_SIZES.find((size) => String(size) === localStore.get("seats")) ?? DEFAULT_SEAT_COUNT,
  );
  const [level, setLevel] = useState(
    () => LEVELS.find((bot) => bot === localStore.get("level")) ?? LEVELS[0],
  );
  useTitle("");
  return (
    <div class="home">
      <Header />
      <main>
        <section class="hero">
          <Panorama />
          <h1>Diktat</h1>
          <p class="tagline">{lobby.tagline}</p>
        </section>
        <div class="doors" aria-busy={task.busy}>
          <div class="identity">
            <NameField />
            <Field label={lobby.players}>
              <Select
                name="players"
                value={seats}
                options={TABLE_SIZES.map((size) => [size, String(size)])}
                onChange={(size) => {
                  localStore.set("seats", String(size));
                  setSeats(size);
                }}
              />
            </Field>
            <Field label={lobby.level}>
              <Select
                name="level"
                value={level}
                options={LEVELS.map((bot, index) => [
                  bot,
                  `${index + 1} · ${lobby.bots[bot] ?? bot}`,
                ])}
                onChange={(bot) => {
                  localStore.set("level", bot);
                  setLevel(bot);
                }}
              />
            </Field>
            <KeyField />
          </div>
          <button class="door primary" onClick={() => task.run(() => startBotMatch(seats, level))}>
            <strong>{lobby.playBots}</strong>
            <span>{lobby.playBotsHint}</span>
          </button>
          <a class="door button" href={buildHref({ page: "new" })}>
            <strong>{lobby.newTable}</strong>
            <span>{lobby.newTableHint}</span>
          </a>
          <a class="door button" href={buildHref({ page: "queue", seats, pack: "", clockMs: 0 })}>
            <strong>{lobby.queue}</strong>
            <span>{lobby.queueHint}</span>
          </a>
          <a class="door button" href={ratedLink}>
            <strong>{ladders.play}</strong>
            <span>{ladders.playHint}</span>
          </a>
          <Links />
          <ErrorMessage error={task.error} />
        </div>
        <div class="listings">
          <OwnTables />
          <PublicTables />
        </div>
      </main>
      <footer>
        {lobby.unofficial} <a href="licenses.txt">{lobby.licences}</a>
      </footer>
    </div>
  );
}
