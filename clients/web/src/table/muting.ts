/** Stores which players' chat is muted. Muting is local to this browser. */

import type { Event, MatchInfo } from "@diktat/client";
import { useMemo } from "preact/hooks";

import { localStore, useLocalStoreValue } from "../net/storage";

const STORAGE_KEY = "muted";
const MAX_MUTED_KEYS = 500;

/** Returns the mute key: global for a registered player, and per match for any other seat. */
function getMuteKey({ id, seats }: MatchInfo, seat: string): string {
  const player = seats.find((info) => info.seat === seat)?.playerId;
  return player ? `player:${player}` : `seat:${id}:${seat}`;
}

const parseMuteKeys = (serialized: string | undefined) => (serialized ? serialized.split(" ") : []);

export function setMuted(match: MatchInfo, seat: string, muted: boolean): void {
  const muteKey = getMuteKey(match, seat);
  const others = parseMuteKeys(localStore.get(STORAGE_KEY)).filter((key) => key !== muteKey);
  localStore.set(
    STORAGE_KEY,
    (muted ? [...others, muteKey] : others).slice(-MAX_MUTED_KEYS).join(" "),
  );
}

/** Returns the muted seats, which never include the viewer's. */
export function useMuted(match: MatchInfo, me: string | undefined): readonly string[] {
  const serialized = useLocalStoreValue(STORAGE_KEY);
  return useMemo(() => {
    const muted = parseMuteKeys(serialized);
    return match.seats
      .map(({ seat }) => seat)
      .filter((seat) => seat !== me && muted.includes(getMuteKey(match, seat)));
  }, [match, me, serialized]);
}

/** Returns whether the event is a chat message that is muted, or was erased with its player. */
export const isHiddenTalk = ({ kind }: Event, muted: readonly string[]) =>
  kind.case === "talked" && (!kind.value.text || muted.includes(kind.value.seat));
