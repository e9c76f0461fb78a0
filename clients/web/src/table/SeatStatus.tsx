import type { SeatInfo } from "@diktat/client";

import { Icon } from "../art/Icon";
import { useMessages } from "../messages";

interface Props {
  info: SeatInfo | undefined;
  me: string | undefined;
  present: readonly string[] | undefined;
}

/** A seat's status: house bot, the viewer, connected or disconnected. */
export function SeatStatus({ info, me, present }: Props) {
  const { lobby, table } = useMessages();
  if (!info) return null;
  if (info.houseBot !== undefined) {
    return (
      <span class="standing">
        <Icon name="bot" />
        <span>{lobby.botNamed(lobby.bots[info.houseBot] ?? info.houseBot)}</span>
      </span>
    );
  }
  if (info.seat !== me && !present) return null;
  const state = info.seat === me || present?.includes(info.seat) ? "here" : "away";
  return (
    <span class={`standing ${state}`}>
      <Icon name={state} />
      <span>{info.seat === me ? lobby.you : state === "here" ? table.connected : table.away}</span>
    </span>
  );
}
