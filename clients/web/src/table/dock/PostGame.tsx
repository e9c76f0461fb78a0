import { ErrorReason, MatchState } from "@diktat/client";
import { useEffect, useState } from "preact/hooks";

import { Icon } from "../../art/Icon";
import { Outcome } from "../../ladder/Outcome";
import {
  isAwaitingSeat,
  findRematch,
  findRematchCredential,
  useRematch,
  formatWaitingPlayers,
} from "../../lobby/rematch";
import { getIdentity } from "../../net/identity";
import { activateCredential, type MatchCredential } from "../../net/credentials";
import { connectWithKey, hasErrorReason, activateTicket, requireField } from "../../net/server";
import { goToMatch, buildHref } from "../../routes";
import { Countdown } from "../../ui/Countdown";
import { KeyField } from "../../ui/fields";
import { ErrorMessage } from "../../ui/Page";
import { useTask } from "../../ui/tasks";
import type { MatchSession } from "../../matchSession";
import { useMessages } from "../../messages";

/** The delay before revoking a blob URL, long enough for any browser to start the download. */
const REVOKE_URL_DELAY_MS = 60_000;

function downloadFile(name: string, text: string): void {
  const url = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), REVOKE_URL_DELAY_MS);
}

/** Shows `notice` in the document title while it is defined. */
function useNotificationTitle(notice: string | undefined): void {
  useEffect(() => {
    if (!notice) return;
    const previousTitle = document.title;
    document.title = `● ${notice} · Diktat`;
    return () => void (document.title = previousTitle);
  }, [notice]);
}

/** The controls for a match that is over: rematch, replay and record download. */
export function PostGame({ session }: { session: MatchSession }) {
  const { match, pack, subscription, client, route, credential } = session;
  const messages = useMessages();
  const { ladders, lobby, table } = messages;
  const task = useTask();
  const { matchId, invitation } = route;
  const finished = match.state === MatchState.FINISHED;
  const next = useRematch(finished ? credential : undefined);
  const awaited = credential && isAwaitingSeat(next, credential) ? next : undefined;
  const missed =
    credential &&
    next &&
    next.state !== MatchState.LOBBY &&
    !findRematchCredential(next, credential);
  const [needsKey, setNeedsKey] = useState(false);
  useNotificationTitle(awaited && lobby.rematchWaiting);

  async function joinRematch(seat: MatchCredential) {
    const existing = findRematchCredential(await findRematch(seat), seat);
    if (existing) {
      goToMatch(activateCredential(existing).matchId);
      return;
    }
    try {
      const { ticket } = await connectWithKey({ token: seat.token }).lobby.rematch({ matchId });
      goToMatch(activateTicket(requireField(ticket)).matchId);
    } catch (error) {
      if (hasErrorReason(error, ErrorReason.API_KEY_REQUIRED)) setNeedsKey(true);
      throw error;
    }
  }

  async function saveRecord() {
    const me = getIdentity(); // A league's records may be for its members only.
    const recordClient = me ? client.withPlayerKey(me.key) : client;
    const { text, packFileName, packToml } = requireField(
      (await recordClient.lobby.getRecord({ matchId, invitation })).record,
    );
    downloadFile(`${matchId}.diktat`, text);
    if (packFileName) downloadFile(packFileName, packToml);
  }

  return (
    <div class="afterwards" aria-busy={task.busy}>
      <div class="question">
        <h2>{finished ? table.phases.over : table.stopped}</h2>
      </div>
      {match.ladderId && <Outcome session={session} />}
      <div role="status">
        {awaited && (
          <p class="notice">
            {formatWaitingPlayers(awaited, pack, messages)} {lobby.botSitsIn}{" "}
            <Countdown until={requireField(awaited.fillTime)} skewMs={subscription.skewMs} />
          </p>
        )}
        {missed && <p class="hint">{lobby.rematchMissed}</p>}
      </div>
      <div class="buttons">
        {credential && match.ladderId && (
          <a class="button primary" href={buildHref({ page: "rated", ladderId: match.ladderId })}>
            {ladders.playAgain}
          </a>
        )}
        {credential && finished && (
          <button
            class={match.ladderId ? undefined : "primary"}
            disabled={missed}
            onClick={() => task.run(() => joinRematch(credential))}
          >
            {match.ladderId ? ladders.unratedRematch : table.rematch}
          </button>
        )}
        <a class="button" href={buildHref({ ...route, page: "replay" })}>
          <Icon name="play" />
          {table.replay}
        </a>
        <button onClick={() => task.run(saveRecord)}>{table.record}</button>
        <a class="button quiet" href={buildHref({ page: "home" })}>
          {lobby.home}
        </a>
      </div>
      <ErrorMessage error={task.error} />
      {needsKey && <KeyField />}
    </div>
  );
}
