import type { DiktatError, Ticket } from "@diktat/client";
import { useEffect, useRef, useState } from "preact/hooks";

import { isKeyRejected } from "../net/account";
import { useIdentity } from "../net/identity";
import { waitForMatch } from "../net/ladder";
import { connect, activateTicket, requireField } from "../net/server";
import { goToMatch, buildHref } from "../routes";
import { formatDuration } from "../ui/Countdown";
import { OutageNotice, Page, ErrorMessage } from "../ui/Page";
import { useLoaded } from "../ui/tasks";
import { useMessages } from "../messages";
import { formatLadderSettings } from "./parts";
import { getLadderName } from "./ratings";

type State =
  { is: "entering" | "waiting" | "leaving" | "stopped" } | { is: "failed"; error: unknown };

/** Stays entered in the ladder while mounted. A match created during exit is still opened. */
function useLadderEntry(ladderId: string, playerKey: string | undefined) {
  const [state, setState] = useState<State>({ is: "entering" });
  const [outage, setOutage] = useState<DiktatError>();
  const [attemptCount, setAttemptCount] = useState(0);
  const controllerRef = useRef<AbortController>(undefined);
  useEffect(() => {
    if (!playerKey) return;
    const controller = (controllerRef.current = new AbortController());
    let isMounted = true;
    const updateState = (next: State) => isMounted && setState(next);
    updateState({ is: "entering" });
    function onOutage(error?: DiktatError) {
      setOutage(error);
      if (!controller.signal.aborted) updateState({ is: error ? "entering" : "waiting" });
    }
    function onEnd(ticket: Ticket | undefined) {
      if (ticket) {
        const { matchId } = activateTicket(ticket);
        if (isMounted) location.replace(buildHref({ page: "match", matchId, invitation: "" }));
        else goToMatch(matchId);
      } else if (isMounted && controller.signal.aborted)
        location.replace(buildHref({ page: "home" }));
      else updateState({ is: "stopped" });
    }
    void waitForMatch({ ladderId, playerKey, leaveSignal: controller.signal, onOutage })
      .then(onEnd, (error: unknown) => updateState({ is: "failed", error }))
      .finally(() => setOutage(undefined));
    return () => {
      isMounted = false;
      controller.abort();
    };
  }, [ladderId, playerKey, attemptCount]);
  function stopWaiting() {
    setState({ is: "leaving" });
    controllerRef.current?.abort();
  }
  return { state, outage, stopWaiting, retry: () => setAttemptCount(attemptCount + 1) };
}

export function Rated({ ladderId }: { ladderId: string }) {
  const messages = useMessages();
  const { ladders, lobby, players, locale } = messages;
  const me = useIdentity();
  const { state, outage, stopWaiting, retry } = useLadderEntry(ladderId, me?.key);
  const { value: ladder } = useLoaded(ladderId, async (_, signal) =>
    requireField((await connect().ladder.getLadder({ ladderId }, { signal })).ladder),
  );
  const accountLink = buildHref({ page: "me", ladderId });
  if (!me) {
    return (
      <Page title={ladders.play}>
        <OutageNotice />
        <p>{ladders.needsName}</p>
        <a class="button primary" href={accountLink}>
          {players.pickName}
        </a>
      </Page>
    );
  }
  const isWaiting = ["entering", "waiting", "leaving"].includes(state.is);
  const seconds = Number(ladder?.maxWait?.seconds ?? 0);
  return (
    <Page title={isWaiting ? ladders.waitTitle : ladders.play}>
      <OutageNotice outage={outage} />
      <p class={`wait ${isWaiting ? "waits" : ""}`} data-wait={state.is} role="status">
        {ladders.wait[state.is]}
      </p>
      <p class="hint">{ladders.waitHint}</p>
      <div class="buttons">
        {isWaiting ? (
          <button key="stop" data-stop aria-busy={state.is === "leaving"} onClick={stopWaiting}>
            {lobby.stopWaiting}
          </button>
        ) : (
          <>
            <a class="button" href={buildHref({ page: "home" })}>
              {lobby.home}
            </a>
            {state.is === "failed" && isKeyRejected(state.error) ? (
              <a class="button primary" href={accountLink}>
                {players.account}
              </a>
            ) : (
              <button class="primary" onClick={retry}>
                {lobby.tryAgain}
              </button>
            )}
          </>
        )}
      </div>
      {state.is === "failed" && <ErrorMessage error={state.error} />}
      {ladder && (
        <p class="ladder-terms">
          <strong>
            <bdi>{getLadderName(ladder, messages)}</bdi>
          </strong>
          <span class="hint">{formatLadderSettings(ladder, messages)}</span>
          <span class="hint">
            {ladder.houseBots
              ? ladders.botsAfter(formatDuration(seconds, locale))
              : ladders.noBotsHint}
          </span>
        </p>
      )}
    </Page>
  );
}
