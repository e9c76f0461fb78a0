import { create } from "@bufbuild/protobuf";
import { ErrorReason, MatchAbortedSchema, MatchState } from "@diktat/client";
import { useEffect, useMemo, useState } from "preact/hooks";

import { Lobby } from "./lobby/Lobby";
import { createNames } from "./names";
import { useMatchSubscription } from "./net/matchSubscription";
import { useIdentity } from "./net/identity";
import { findSeat } from "./net/mySeats";
import {
  updateCredential,
  removeCredential,
  activateCredential,
  type MatchCredential,
  listSeatCredentials,
  getTabCredential,
  useHostCredential,
  wasRemoved,
} from "./net/credentials";
import { connect, hasErrorReason, getPackByDigest } from "./net/server";
import type { MatchRoute } from "./routes";
import { LiveTable } from "./table/LiveTable";
import { Dialog } from "./ui/Dialog";
import { ErrorPage, OutageNotice, LoadingPage } from "./ui/Page";
import { useLoaded } from "./ui/tasks";
import type { MatchSession } from "./matchSession";
import { useMessages } from "./messages";

/** How long an action is retried during an outage, while the page shows the reconnection notice. */
const RETRY_TIMEOUT_MS = 120_000;

/** Renders a match in any state, with this tab's credential if it has one. */
export function MatchPage({ route }: { route: MatchRoute }) {
  const { lobby } = useMessages();
  const [credential, setCredential] = useState(
    () => getTabCredential(route.matchId) ?? resumeOnlySeat(route.matchId),
  );
  const [removed, setRemoved] = useState(false);
  return (
    <>
      <MatchContent
        key={credential?.token}
        route={route}
        credential={credential}
        setCredential={setCredential}
        onRemoved={setRemoved}
      />
      {removed && (
        <Dialog title={lobby.removedTitle} onClose={() => setRemoved(false)}>
          <p>{lobby.removed}</p>
        </Dialog>
      )}
    </>
  );
}

/** Activates and returns this browser's seat credential for `matchId`, if there is exactly one. */
function resumeOnlySeat(matchId: string): MatchCredential | undefined {
  const [first, second] = listSeatCredentials(matchId);
  return first && !second ? activateCredential(first) : undefined;
}

interface Props extends Pick<MatchSession, "route" | "credential" | "setCredential"> {
  onRemoved: (removed: true) => void;
}

function MatchContent({ route, credential, setCredential, onRemoved }: Props) {
  const messages = useMessages();
  const { matchId, invitation } = route;
  const host = useHostCredential(matchId);
  const me = useIdentity();
  const token = (credential ?? host)?.token;
  const client = useMemo(() => connect({ token, patienceMs: RETRY_TIMEOUT_MS }), [token]);
  const subscription = useMatchSubscription({ matchId, invitation, token });
  const { match } = subscription;
  const { value: pack, error } = useLoaded(match?.packDigest, getPackByDigest);

  // Remove a credential whose token the server rejects; the user can still spectate or rejoin.
  // After a sign-out in another tab, remove it without waiting for the server.
  const isTokenInvalid = hasErrorReason(subscription.error, ErrorReason.TOKEN_INVALID);
  const isCredentialRevoked =
    credential && (isTokenInvalid || (!!credential.player && credential.player !== me?.id));
  const hasStarted = !!match && match.state !== MatchState.LOBBY;
  useEffect(() => {
    if (!isCredentialRevoked) return;
    if (!hasStarted && wasRemoved(credential)) onRemoved(true);
    removeCredential(credential);
    setCredential(undefined);
  }, [isCredentialRevoked, hasStarted, credential, setCredential, onRemoved]);

  // The seat may have been taken in another tab, since this one opened.
  useEffect(() => {
    if (hasStarted && !credential) setCredential(resumeOnlySeat(matchId));
  }, [hasStarted, credential, matchId, setCredential]);

  // The player may also have joined on another device. A private match is not found without a
  // token.
  const isNotFound = hasErrorReason(subscription.error, ErrorReason.MATCH_NOT_FOUND);
  const isSeated = match?.seats.some(({ playerId }) => playerId === me?.id);
  const shouldFindSeat =
    !!me && !credential && !listSeatCredentials(matchId).length && (isNotFound || isSeated);
  const seatLookup = useLoaded(
    shouldFindSeat ? `${matchId} ${me.key}` : undefined,
    async (_, signal) => {
      const found = await findSeat(matchId, signal);
      if (found) setCredential(activateCredential(found));
      return "done";
    },
  );

  const ended = match?.endTime && (match.state === MatchState.ABORTED ? "closed" : "played");
  useEffect(() => {
    for (const storedCredential of [credential, host])
      if (storedCredential && ended) updateCredential(storedCredential, { ended });
  }, [ended, credential, host]);

  function renderPage() {
    if (
      isCredentialRevoked ||
      (shouldFindSeat && isNotFound && !seatLookup.value && !seatLookup.error)
    )
      return <LoadingPage error={undefined} />;
    if (!match || !pack || subscription.error)
      return <LoadingPage error={subscription.error ?? error} />;
    const session: MatchSession = {
      route,
      match,
      pack,
      subscription,
      client,
      credential,
      host,
      setCredential,
    };
    if (match.state === MatchState.LOBBY) return <Lobby session={session} />;
    if (subscription.updates.at(-1)?.view) return <LiveTable session={session} />;
    if (match.state !== MatchState.ABORTED) return <LoadingPage error={undefined} />;
    const aborted = create(MatchAbortedSchema, { reason: match.abortReason });
    return (
      <ErrorPage>
        <p>{messages.events.matchAborted(aborted, createNames(match, pack, messages))}</p>
      </ErrorPage>
    );
  }

  return (
    <>
      <OutageNotice outage={subscription.outage} />
      {renderPage()}
    </>
  );
}
