import { timestampDate } from "@bufbuild/protobuf/wkt";
import { type MatchInfo, MatchState } from "@diktat/client";

import { Emblem } from "../art/Emblem";
import { isAwaitingSeat } from "../lobby/rematch";
import { getColorIndex, createNames } from "../names";
import { activateCredential, getStoredCredential } from "../net/credentials";
import { getPackByDigest } from "../net/server";
import { buildHref, getQueueRoute } from "../routes";
import { useLoaded } from "../ui/tasks";
import { useMessages } from "../messages";
import { joinParts } from "../messages/grammar";
import type { OwnTable } from "./ownTables";

const STATES: Partial<Record<MatchState, "lobby" | "running" | "finished">> = {
  [MatchState.LOBBY]: "lobby",
  [MatchState.RUNNING]: "running",
  [MatchState.FINISHED]: "finished",
};

export function TableRow({
  match,
  credential,
  waiting,
  rematch,
}: Partial<OwnTable> & { match: MatchInfo }) {
  const messages = useMessages();
  const { ladders, lobby, things, locale } = messages;
  const pack = useLoaded(match.packDigest, getPackByDigest).value;
  const names = pack && createNames(match, pack, messages);
  const getSeatNames = (seats: string[]) => (names ? seats.map(names.seat) : []);
  const me = credential?.seat;
  const state = STATES[match.state] ?? "aborted";
  const others = getSeatNames(match.seats.map(({ seat }) => seat).filter((seat) => seat !== me));
  const players = others.length > 0 && (me ? lobby.against : things.list)(others);
  const ownSeat = match.seats.find(({ seat }) => seat === me);
  const isOwnTurn = !!ownSeat && ownSeat.houseBot === undefined && waiting?.includes(ownSeat.seat);
  const notice = isOwnTurn
    ? lobby.yourMove
    : credential && isAwaitingSeat(rematch, credential) && lobby.rematchWaiting;
  const time = match.endTime ?? match.startTime ?? match.createTime;

  function formatProgress() {
    if (state === "lobby") return lobby.seatsTaken(match.seats.length, match.tableSize);
    if (names && waiting?.length) return lobby.toMove(getSeatNames(waiting));
    if (ownSeat && match.winners.includes(ownSeat.seat)) return lobby.youWon;
    if (names && match.winners.length) return lobby.wonBy(getSeatNames(match.winners));
    return lobby.states[state];
  }

  const route =
    !credential && match.fillTime
      ? getQueueRoute(match)
      : { page: "match" as const, matchId: match.id, invitation: credential?.invitation ?? "" };
  const canResume = credential && (state === "lobby" || state === "running");
  return (
    <li class={notice ? "calls" : undefined}>
      <a
        href={buildHref(route)}
        onClick={() =>
          credential && activateCredential(getStoredCredential(credential) ?? credential)
        }
      >
        <strong>
          <bdi>{match.name || players || lobby.untitled}</bdi>
        </strong>
        <span class="hint">
          {notice && <b>{notice} · </b>}
          {joinParts(
            " · ",
            !notice && formatProgress(),
            match.ladderId && ladders.rated,
            match.name && players,
            time &&
              timestampDate(time)
                .toLocaleString(locale, {
                  day: "numeric",
                  month: "short",
                  hour: "numeric",
                  minute: "2-digit",
                })
                .replaceAll(" ", "\u00a0"),
          )}
        </span>
        <span class="emblems">
          {pack &&
            match.seats.map(({ seat }) => (
              <Emblem key={seat} colorIndex={getColorIndex(match, pack, seat)} />
            ))}
        </span>
        <span class="enter">{canResume ? lobby.resume : lobby.enter[state]}</span>
      </a>
    </li>
  );
}
