import { ErrorReason, MatchState } from "@diktat/client";
import { useEffect, useState } from "preact/hooks";

import { useMatchSubscription } from "../net/matchSubscription";
import { updateCredential, type MatchCredential } from "../net/credentials";
import { isQueuedInAnotherTab, joinQueue } from "../net/queue";
import { hasErrorReason, getPackByDigest } from "../net/server";
import { buildHref, type QueueRoute } from "../routes";
import { Countdown } from "../ui/Countdown";
import { KeyField } from "../ui/fields";
import { OutageNotice, Page, ErrorMessage } from "../ui/Page";
import { useLoaded } from "../ui/tasks";
import { useMessages } from "../messages";
import { Seats } from "./Seats";
import { Settings } from "./Settings";

function QueueSeat({ credential, onLost }: { credential: MatchCredential; onLost: () => void }) {
  const { lobby } = useMessages();
  const { matchId, token } = credential;
  const subscription = useMatchSubscription({ matchId, invitation: "", token, alwaysStream: true });
  const { match } = subscription;
  const { value: pack, error } = useLoaded(match?.packDigest, getPackByDigest);
  const isSeatLost = hasErrorReason(subscription.error, ErrorReason.TOKEN_INVALID);
  const hasStarted = match && match.state !== MatchState.LOBBY;
  useEffect(() => {
    if (isSeatLost && !isQueuedInAnotherTab()) onLost();
  }, [isSeatLost, onLost]);
  useEffect(() => {
    if (!hasStarted) return;
    updateCredential(credential, { queued: false });
    location.replace(buildHref({ page: "match", matchId, invitation: "" }));
  }, [hasStarted, credential, matchId]);

  if (isSeatLost)
    return <p role="status">{isQueuedInAnotherTab() ? lobby.queuedElsewhere : lobby.loading}</p>;
  return (
    <>
      <OutageNotice outage={subscription.outage} />
      {match && pack && (
        <>
          <Settings match={match} pack={pack} />
          <Seats match={match} pack={pack} me={credential.seat} present={subscription.present} />
        </>
      )}
      {match?.fillTime && (
        <p>
          {lobby.fillsIn} <Countdown until={match.fillTime} skewMs={subscription.skewMs} />
        </p>
      )}
      <p class="hint">{lobby.queueStay}</p>
      <ErrorMessage error={subscription.error ?? error} />
    </>
  );
}

/** The player is in the queue for as long as this page is open. */
export function Queue({ route }: { route: QueueRoute }) {
  const { lobby } = useMessages();
  const [joinCount, setJoinCount] = useState(0);
  const { value, error } = useLoaded(String(joinCount), async (_, signal) => ({
    joinCount,
    credential: await joinQueue(route, signal),
  }));
  const credential = value?.joinCount === joinCount ? value.credential : undefined;
  const rejoinQueue = () => setJoinCount(joinCount + 1);
  return (
    <Page title={lobby.queueTitle}>
      {credential ? (
        <QueueSeat key={credential.token} credential={credential} onLost={rejoinQueue} />
      ) : (
        <OutageNotice />
      )}
      <ErrorMessage error={error} />
      {hasErrorReason(error, ErrorReason.API_KEY_REQUIRED) && <KeyField />}
      <div class="buttons">
        <a class="button" href={buildHref({ page: "home" })}>
          {lobby.stopWaiting}
        </a>
        {error !== undefined && (
          <button class="primary" onClick={rejoinQueue}>
            {lobby.tryAgain}
          </button>
        )}
      </div>
    </Page>
  );
}
