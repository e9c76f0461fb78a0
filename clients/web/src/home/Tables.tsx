import { type MatchInfo, MatchState } from "@diktat/client";
import { useState } from "preact/hooks";

import { useIdentity } from "../net/identity";
import { useOutage } from "../net/outage";
import { listCredentials } from "../net/credentials";
import { connect } from "../net/server";
import { ErrorMessage } from "../ui/Page";
import { useTickCount, useLoaded } from "../ui/tasks";
import { useMessages } from "../messages";
import { listOwnTables } from "./ownTables";
import { TableRow } from "./TableRow";

const REFRESH_MS = 10_000;
const INITIAL_FINISHED_COUNT = 3;
const PAGE_SIZE = 10;
const MAX_PAGE_SIZE = 100;

export function OwnTables() {
  const { lobby } = useMessages();
  const [finishedCount, setFinishedCount] = useState(INITIAL_FINISHED_COUNT);
  const [removed, setRemoved] = useState(false);
  const tickCount = useTickCount(REFRESH_MS);
  const outage = useOutage();
  const me = useIdentity();
  const { value } = useLoaded(
    `${finishedCount} ${tickCount} ${!outage} ${me?.id ?? ""}`,
    async (_, signal) => {
      const tables = await listOwnTables(finishedCount, signal);
      if (tables.removed) setRemoved(true);
      return tables;
    },
  );
  const tables = value ? [...value.open, ...value.finished] : [];
  const error = me || listCredentials().length ? (outage ?? value?.error) : undefined;
  if (!tables.length && !removed && error === undefined) return null;
  return (
    <section class="own">
      <h2>{lobby.yourTables}</h2>
      <ul class="tables">
        {tables.map((table) => (
          <TableRow key={table.credential.token} {...table} />
        ))}
      </ul>
      {value?.more && (
        <button class="quiet" onClick={() => setFinishedCount(finishedCount + PAGE_SIZE)}>
          {lobby.moreTables}
        </button>
      )}
      {removed && (
        <p class="notice" role="status">
          {lobby.removedFromOne}
        </p>
      )}
      <ErrorMessage error={error} />
    </section>
  );
}

/** Returns whether the match is an empty queue lobby, which has no host and would never start. */
const isIdleQueue = ({ state, startWhenFull, name, timeLimit, fillTime, seats }: MatchInfo) =>
  state === MatchState.LOBBY && startWhenFull && !name && !!timeLimit && !fillTime && !seats.length;

/** Lists up to `pageSize` public matches: lobbies, then running matches, then finished ones. */
async function listPublicTables(pageSize: number, signal: AbortSignal) {
  const { lobby } = connect();
  const states = [MatchState.LOBBY, MatchState.RUNNING, MatchState.FINISHED];
  const pages = await Promise.all(
    states.map((state) => lobby.listMatches({ state, pageSize }, { signal })),
  );
  const all = pages.flatMap((page) => page.matches).filter((match) => !isIdleQueue(match));
  const matches = [...new Map(all.map((match) => [match.id, match])).values()];
  const hasMore = matches.length > pageSize || pages.some((page) => page.nextPageToken);
  return { matches: matches.slice(0, pageSize), more: hasMore && pageSize < MAX_PAGE_SIZE };
}

export function PublicTables() {
  const { lobby } = useMessages();
  const [size, setSize] = useState(PAGE_SIZE);
  const tickCount = useTickCount(REFRESH_MS);
  const { value, error } = useLoaded(`${size} ${tickCount}`, (_, signal) =>
    listPublicTables(size, signal),
  );
  return (
    <section class="public">
      <h2>{lobby.publicTables}</h2>
      {value?.matches.length === 0 && <p class="hint">{lobby.noTables}</p>}
      <ul class="tables">
        {value?.matches.map((match) => (
          <TableRow key={match.id} match={match} />
        ))}
      </ul>
      {value?.more && (
        <button class="quiet" onClick={() => setSize(size + PAGE_SIZE)}>
          {lobby.moreTables}
        </button>
      )}
      <ErrorMessage error={error} />
    </section>
  );
}
