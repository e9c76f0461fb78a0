import type { Client } from "@diktat/client";
import { useState } from "preact/hooks";

import { Icon } from "../art/Icon";
import { getLocalizedName, createNames } from "../names";
import { updateCredential, removeCredential, type MatchCredential } from "../net/credentials";
import { connect, getServerInfo } from "../net/server";
import { buildHref } from "../routes";
import { Countdown } from "../ui/Countdown";
import { Field, Select } from "../ui/fields";
import { Page, ErrorMessage } from "../ui/Page";
import { useLoaded, useTask } from "../ui/tasks";
import type { MatchSession } from "../matchSession";
import { useMessages } from "../messages";
import { Confirm } from "./Confirm";
import { Invitation } from "./Invitation";
import { getFreeFactions, Join } from "./Join";
import { OtherSeats } from "./OtherSeats";
import { Seats } from "./Seats";
import { Settings } from "./Settings";

const MIN_PLAYERS = 2;

/** Makes a call of the lobby service with the host's token. */
type CallAsHost = (call: (lobby: Client["lobby"]) => Promise<unknown>) => void;

function AddBot({ session, callAsHost }: { session: MatchSession; callAsHost: CallAsHost }) {
  const messages = useMessages();
  const { lobby } = messages;
  const bots = useLoaded("", getServerInfo).value?.houseBots ?? [];
  const [bot, setBot] = useState("heuristic");
  const [faction, setFaction] = useState("");
  // A selected faction that another player takes stays selected, so that the server rejects it.
  const free = getFreeFactions(session);
  const offered = session.pack.factions.filter(
    (option) => free.includes(option) || option.id === faction,
  );
  return (
    <div class="field-row">
      <Field label={lobby.bot}>
        <Select
          name="bot"
          value={bot}
          options={bots.map((name) => [name, lobby.bots[name] ?? name])}
          onChange={setBot}
        />
      </Field>
      <Field label={lobby.faction}>
        <Select
          name="bot-faction"
          value={faction}
          options={[
            ["", lobby.anyFaction],
            ...offered.map((option) => [option.id, getLocalizedName(option, messages)] as const),
          ]}
          onChange={setFaction}
        />
      </Field>
      <button
        onClick={() =>
          callAsHost(async (host) => {
            await host.addBot({ matchId: session.match.id, houseBot: { bot, faction } });
            setFaction("");
          })
        }
      >
        <Icon name="bot" />
        {lobby.addBot}
      </button>
    </div>
  );
}

export function Lobby({ session }: { session: MatchSession }) {
  const messages = useMessages();
  const { lobby } = messages;
  const [pendingAction, setPendingAction] = useState<"start" | "cancel">();
  const { match, pack, subscription, client, route, credential, host, setCredential } = session;
  const matchId = match.id;
  const task = useTask();
  const callAsHost: CallAsHost | undefined =
    host && ((call) => task.run(() => call(connect({ token: host.token }).lobby)));
  const hasFreeSeat = match.seats.length < match.tableSize;
  const canStart = match.seats.length >= MIN_PLAYERS;
  const guests = match.seats
    .filter(({ seat, houseBot }) => seat !== credential?.seat && houseBot === undefined)
    .map(({ seat }) => createNames(match, pack, messages).seat(seat));
  const startMatch = () => callAsHost?.((service) => service.startMatch({ matchId }));

  async function leaveMatch(seat: MatchCredential) {
    updateCredential(seat, { leaving: true });
    try {
      await client.lobby.leaveMatch({ matchId });
    } catch (error) {
      updateCredential(seat, { leaving: false });
      throw error;
    }
    removeCredential(seat);
    if (match.unlisted && !host && !route.invitation) location.hash = buildHref({ page: "home" });
    else setCredential(undefined);
  }

  return (
    <Page title={match.name || lobby.untitled}>
      <Settings match={match} pack={pack} />
      <Seats
        match={match}
        pack={pack}
        me={credential?.seat}
        present={subscription.present}
        onRemove={
          callAsHost && ((seat) => callAsHost((service) => service.leaveMatch({ matchId, seat })))
        }
      />
      {!credential && <OtherSeats session={session} />}
      {!credential && hasFreeSeat && <Join session={session} />}
      {!match.fillTime && <Invitation session={session} />}
      {callAsHost && hasFreeSeat && <AddBot session={session} callAsHost={callAsHost} />}
      <ErrorMessage error={task.error} />
      {match.fillTime ? (
        <p>
          {lobby.fillsIn} <Countdown until={match.fillTime} skewMs={subscription.skewMs} />
        </p>
      ) : host ? (
        !canStart && <p class="hint">{lobby.needPlayers}</p>
      ) : (
        <p>{match.startWhenFull ? lobby.waitForPlayers : lobby.waitForHost}</p>
      )}
      <div class="buttons" aria-busy={task.busy}>
        {callAsHost && canStart && (
          <button
            class={credential || !hasFreeSeat ? "primary" : ""}
            onClick={() => (credential ? startMatch() : setPendingAction("start"))}
          >
            {lobby.start(match.seats.length)}
          </button>
        )}
        {credential && (
          <button class="quiet" onClick={() => task.run(() => leaveMatch(credential))}>
            {lobby.leave}
          </button>
        )}
        {credential && hasFreeSeat && !match.fillTime && (
          <button class="quiet" data-another onClick={() => setCredential(undefined)}>
            {lobby.anotherSeat}
          </button>
        )}
        {callAsHost && (
          <button class="quiet" onClick={() => setPendingAction("cancel")}>
            {lobby.cancel}
          </button>
        )}
      </div>
      {pendingAction === "start" && (
        <Confirm
          title={lobby.startUnseated}
          text={lobby.startUnseatedHint}
          confirm={lobby.startAndWatch}
          onConfirm={startMatch}
          onClose={() => setPendingAction(undefined)}
        />
      )}
      {pendingAction === "cancel" && (
        <Confirm
          title={lobby.cancelQuestion}
          text={lobby.cancelHint(guests)}
          confirm={lobby.cancelConfirm}
          onConfirm={() => callAsHost?.((service) => service.cancelMatch({ matchId }))}
          onClose={() => setPendingAction(undefined)}
        />
      )}
    </Page>
  );
}
