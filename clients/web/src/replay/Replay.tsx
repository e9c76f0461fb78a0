import {
  ErrorReason,
  type GetReviewResponse,
  type MatchInfo,
  MatchState,
  type Pack,
  type Update,
} from "@diktat/client";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";

import { Icon } from "../art/Icon";
import { isAwaitingSeat, useRematch, formatWaitingPlayers } from "../lobby/rematch";
import { createNames } from "../names";
import { getIdentity } from "../net/identity";
import { findSeat } from "../net/mySeats";
import { getHostCredential, listSeatCredentials, getTabCredential } from "../net/credentials";
import { connect, hasErrorReason, getPackByDigest, requireField } from "../net/server";
import { buildHref, type MatchRoute } from "../routes";
import { CycleReport } from "../table/Report";
import { Table } from "../table/Table";
import { findLastEndedCycle } from "../table/resolutions";
import { Field, Select } from "../ui/fields";
import { LoadingPage, ErrorMessage, useTitle } from "../ui/Page";
import { useLoaded } from "../ui/tasks";
import { useMessages } from "../messages";
import { Review } from "./Review";
import { getMatchAtStep, mapStepIndex } from "./steps";

const STEP_MS = 1_400;
const REVIEW_TIMEOUT_MS = 50_000;
const EVERYTHING = "*";
const SPECTATOR = "spectator";

interface Recording {
  match: MatchInfo;
  pack: Pack;
  updates: Update[];
  /** The perspective of `updates`: a seat, `EVERYTHING` or `SPECTATOR`. */
  viewer: string;
  review: (signal: AbortSignal) => Promise<GetReviewResponse>;
}

async function loadRecording(
  { matchId, invitation }: MatchRoute,
  viewer: string,
  signal: AbortSignal,
): Promise<Recording> {
  const fetchMatch = async (token: string | undefined) => {
    const { lobby } = connect({ token, playerKey: getIdentity()?.key });
    return {
      lobby,
      match: requireField((await lobby.getMatch({ matchId, invitation }, { signal })).match),
    };
  };
  const credential = listSeatCredentials(matchId)[0] ?? getHostCredential(matchId);
  const { lobby, match } = await fetchMatch(credential?.token).catch(async (error: unknown) => {
    // A private match may be the signed-in player's, from another device.
    const ownCredential =
      hasErrorReason(error, ErrorReason.MATCH_NOT_FOUND) && (await findSeat(matchId, signal));
    if (!ownCredential) throw error;
    return fetchMatch(ownCredential.token);
  });
  const perspective =
    viewer === EVERYTHING
      ? { case: "everything" as const, value: true }
      : viewer === SPECTATOR
        ? undefined
        : { case: "seat" as const, value: viewer };
  const updates: Update[] = [];
  for await (const part of lobby.replayMatch(
    { matchId, invitation, eyes: perspective },
    { signal },
  ))
    updates.push(...part.updates);
  const review = (signal: AbortSignal) =>
    lobby.getReview(
      { matchId, invitation, eyes: perspective },
      { signal, timeoutMs: REVIEW_TIMEOUT_MS },
    );
  return { match, pack: await getPackByDigest(match.packDigest), updates, viewer, review };
}

interface Props {
  route: MatchRoute;
  recording: Recording;
  /** The last selected perspective. The recording's is displayed until this one has loaded. */
  requestedViewer: string;
  error: unknown;
  onViewer: (viewer: string) => void;
}

function ReplayPlayer({ route, recording, requestedViewer, error, onViewer }: Props) {
  const { match, pack, updates, viewer } = recording;
  const messages = useMessages();
  const { lobby, table } = messages;
  const [credential] = useState(
    () => getTabCredential(match.id) ?? listSeatCredentials(match.id)[0],
  );
  const rematch = useRematch(match.state === MatchState.FINISHED ? credential : undefined);
  const [position, setPosition] = useState({ updates, index: 0 });
  const [playing, setPlaying] = useState(false);
  const index =
    position.updates === updates
      ? position.index
      : mapStepIndex(position.updates, position.index, updates);
  const lastIndex = updates.length - 1;
  const isAdvancing = playing && index < lastIndex;
  const visibleUpdates = useMemo(() => updates.slice(0, index + 1), [updates, index]);
  const matchAtStep = useMemo(() => getMatchAtStep(match, updates, index), [match, updates, index]);
  const report = findLastEndedCycle(visibleUpdates.slice(-1));
  const names = createNames(match, pack, messages);

  function seek(targetIndex: number) {
    setPlaying(false);
    setPosition({ updates, index: Math.max(0, Math.min(lastIndex, targetIndex)) });
  }
  function togglePlayback() {
    if (index === lastIndex) seek(0);
    setPlaying(!isAdvancing);
  }
  useEffect(() => {
    if (!isAdvancing) return;
    const timer = setTimeout(
      () => setPosition({ updates, index: index + 1 }),
      report ? 4 * STEP_MS : STEP_MS,
    );
    return () => clearTimeout(timer);
  }, [isAdvancing, updates, index, report]);
  // `useEffect` runs after the next frame, so an earlier key press would see a stale `index`.
  useLayoutEffect(() => {
    const handleKeyDown = (event: KeyboardEvent) => {
      const { key, altKey, target } = event;
      if (altKey || (target instanceof Element && target.closest("input, dialog"))) return;
      if (key !== "ArrowLeft" && key !== "ArrowRight") return;
      event.preventDefault(); // In the perspective list, only the up and down keys select.
      seek(key === "ArrowLeft" ? index - 1 : index + 1);
    };
    addEventListener("keydown", handleKeyDown);
    return () => removeEventListener("keydown", handleKeyDown);
  });

  const renderControl = (name: keyof typeof table.controls, onClick: () => void, style = "") => (
    <button
      class={`round ${style}`}
      aria-label={table.controls[name]}
      title={table.controls[name]}
      onClick={onClick}
    >
      <Icon name={name} />
    </button>
  );
  return (
    <Table
      match={matchAtStep}
      pack={pack}
      updates={visibleUpdates}
      me={undefined}
      present={undefined}
      cover={report !== undefined && <CycleReport cycle={report} />}
    >
      <div role="status">
        {credential && isAwaitingSeat(rematch, credential) && (
          <p class="notice">
            {formatWaitingPlayers(rematch, pack, messages)}{" "}
            <a href={buildHref({ ...route, page: "match" })}>{lobby.backToTable}</a>
          </p>
        )}
      </div>
      {requestedViewer !== viewer && <ErrorMessage error={error} />}
      <div class="question">
        <h2>{table.step(index + 1, lastIndex + 1)}</h2>
        <a class="button small" href={buildHref({ ...route, page: "match" })}>
          {table.leaveReplay}
        </a>
      </div>
      <input
        type="range"
        min={0}
        max={lastIndex}
        value={index}
        aria-label={table.replay}
        aria-valuetext={table.step(index + 1, lastIndex + 1)}
        onInput={({ currentTarget }) => seek(currentTarget.valueAsNumber)}
      />
      <div class="buttons transport" aria-busy={requestedViewer !== viewer && error === undefined}>
        {renderControl("first", () => seek(0))}
        {renderControl("previous", () => seek(index - 1))}
        {renderControl(isAdvancing ? "pause" : "play", togglePlayback, "primary")}
        {renderControl("next", () => seek(index + 1))}
        {renderControl("last", () => seek(lastIndex))}
        <Field label={table.eyes}>
          <Select
            name="eyes"
            value={viewer}
            options={[
              [EVERYTHING, table.allSecrets],
              ...match.seats.map(({ seat }) => [seat, names.seat(seat)] as const),
              [SPECTATOR, table.spectator],
            ]}
            onChange={onViewer}
          />
        </Field>
      </div>
      <Review
        viewer={viewer}
        load={recording.review}
        updates={updates}
        index={index}
        onSeek={seek}
      />
    </Table>
  );
}

/** Replays a finished match from a selectable perspective. */
export function Replay({ route }: { route: MatchRoute }) {
  const [{ viewer, selectionCount }, setSelection] = useState({
    viewer: EVERYTHING,
    selectionCount: 0,
  });
  const setViewer = (next: string) =>
    setSelection({ viewer: next, selectionCount: selectionCount + 1 });
  const { value, error } = useLoaded(String(selectionCount), (_, signal) =>
    loadRecording(route, viewer, signal),
  );
  useTitle(useMessages().table.replay);
  if (!value?.updates[0]?.view) return <LoadingPage error={error} />;
  return (
    <ReplayPlayer
      route={route}
      recording={value}
      requestedViewer={viewer}
      error={error}
      onViewer={setViewer}
    />
  );
}
