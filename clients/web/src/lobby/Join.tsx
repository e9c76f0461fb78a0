import type { Faction } from "@diktat/client";
import { useState } from "preact/hooks";

import { Emblem } from "../art/Emblem";
import { getFactionName, getColorIndex, getLocalizedName } from "../names";
import { useIdentity } from "../net/identity";
import { activateTicket, getPlayerName, requireField } from "../net/server";
import { Effects, Printed } from "../table/parts";
import { NameField } from "../ui/fields";
import { ErrorMessage } from "../ui/Page";
import { useTask } from "../ui/tasks";
import type { MatchSession } from "../matchSession";
import { useMessages, type Words } from "../messages";
import { isNonEmpty, joinParts } from "../messages/grammar";

export const getFreeFactions = ({ pack, match }: MatchSession) =>
  pack.factions.filter(({ id }) => !match.seats.some(({ seat }) => seat === id));

export function formatFactionBonus(faction: Faction, { effects, lobby, things }: Words) {
  const { administrator, development, endowment } = faction;
  const bonus = joinParts(
    ", ",
    administrator && lobby.administratorBonus,
    isNonEmpty(development) && things.bundle(development),
  );
  return joinParts(
    " · ",
    bonus && lobby.bonus(bonus),
    isNonEmpty(endowment) && effects.endowment(things.bundle(endowment)),
  );
}

export function Join({ session }: { session: MatchSession }) {
  const messages = useMessages();
  const { lobby } = messages;
  const { match, pack, client, route, setCredential } = session;
  const task = useTask();
  const free = getFreeFactions(session);
  const [faction, setFaction] = useState(free[0]?.id ?? "");
  const isTaken = !free.some(({ id }) => id === faction);
  const me = useIdentity();
  // A second seat is for another person at the same browser.
  const guest = !me || match.seats.some(({ playerId }) => playerId === me.id);

  async function takeSeat() {
    const { matchId, invitation } = route;
    const { ticket } = await (guest ? client : client.withPlayerKey(me.key)).lobby.joinMatch({
      matchId,
      invitation,
      name: getPlayerName(),
      faction,
    });
    setCredential(activateTicket(requireField(ticket), invitation));
  }

  return (
    <form
      class="column"
      aria-busy={task.busy}
      onSubmit={(event) => {
        event.preventDefault();
        if (!isTaken) task.run(takeSeat);
      }}
    >
      <fieldset class="factions">
        <legend>{lobby.chooseFaction}</legend>
        {pack.factions.map((option) => (
          <label key={option.id}>
            <input
              type="radio"
              name="faction"
              value={option.id}
              disabled={!free.includes(option)}
              checked={option.id === faction && !isTaken}
              onChange={() => {
                task.clear();
                setFaction(option.id);
              }}
            />
            <Emblem colorIndex={getColorIndex(match, pack, option.id)} />
            <span>
              <strong>
                {getLocalizedName(option, messages)}
                {!free.includes(option) && <small> · {lobby.taken}</small>}
              </strong>
              <span class="hint">
                {joinParts(" · ", lobby.rank(option.rank), formatFactionBonus(option, messages))}
              </span>
              {option.element && <Effects element={option.element} />}
              <Printed texts={option.printed} />
            </span>
          </label>
        ))}
      </fieldset>
      <div class="field-row">
        <NameField guest={guest} />
        <button class="primary" aria-disabled={isTaken}>
          {lobby.join}
        </button>
      </div>
      {isTaken && !task.busy ? (
        <p class="problem" role="alert">
          {lobby.factionTaken(getFactionName(pack, faction, messages))}
        </p>
      ) : (
        <ErrorMessage error={task.error} />
      )}
    </form>
  );
}
