import { type MatchInfo, MatchState, type Pack } from "@diktat/client";
import { useEffect, useState } from "preact/hooks";

import { createNames } from "../names";
import { type MatchCredential, listSeatCredentials } from "../net/credentials";
import { connect } from "../net/server";
import type { Words } from "../messages";

/** Poll intervals. A rematch lobby stays open for two minutes, so the slow interval suffices. */
const POLL_MS = { fast: 3_000, slow: 30_000 };
const FAST_POLL_DURATION_MS = 300_000;

export const findRematch = async ({ matchId, token }: MatchCredential, signal?: AbortSignal) =>
  (await connect({ token }).lobby.getMatch({ matchId }, { signal })).rematch;

/** Returns this browser's credential for the same seat in `rematch`, if it has already joined. */
export const findRematchCredential = (rematch: MatchInfo | undefined, { seat }: MatchCredential) =>
  rematch && listSeatCredentials(rematch.id).find((credential) => credential.seat === seat);

/** Returns whether other players have joined `rematch` and the credential's seat is still free. */
export const isAwaitingSeat = (
  rematch: MatchInfo | undefined,
  { seat }: MatchCredential,
): rematch is MatchInfo =>
  rematch?.state === MatchState.LOBBY &&
  !!rematch.fillTime &&
  !rematch.seats.some((info) => info.seat === seat);

export function formatWaitingPlayers(rematch: MatchInfo, pack: Pack, messages: Words) {
  const humanSeats = rematch.seats.filter(({ houseBot }) => houseBot === undefined);
  const names = createNames(rematch, pack, messages);
  return messages.lobby.rematchWaits(humanSeats.map(({ seat }) => names.seat(seat)));
}

/** Polls for the rematch of the credential's finished match, until the rematch leaves its lobby. */
export function useRematch(credential: MatchCredential | undefined): MatchInfo | undefined {
  const [rematch, setRematch] = useState<MatchInfo>();
  useEffect(() => {
    if (!credential) return;
    const controller = new AbortController();
    const slowPollStart = performance.now() + FAST_POLL_DURATION_MS;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const pollRematch = async () => {
      const found = await findRematch(credential, controller.signal).catch(() => undefined);
      if (controller.signal.aborted) return;
      if (found) setRematch(found);
      if (found && found.state !== MatchState.LOBBY) return;
      const shouldPollFast = found ?? performance.now() < slowPollStart;
      timer = setTimeout(() => void pollRematch(), shouldPollFast ? POLL_MS.fast : POLL_MS.slow);
    };
    void pollRematch();
    return () => {
      controller.abort();
      clearTimeout(timer);
    };
  }, [credential]);
  return rematch;
}
