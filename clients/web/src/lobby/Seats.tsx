import type { MatchInfo, Pack } from "@diktat/client";

import { Emblem } from "../art/Emblem";
import { Icon } from "../art/Icon";
import { getFactionName, getColorIndex, createNames } from "../names";
import { PlayerLink } from "../players/Links";
import { SeatStatus } from "../table/SeatStatus";
import { useMessages } from "../messages";

interface Props {
  match: MatchInfo;
  pack: Pack;
  me: string | undefined;
  present: readonly string[] | undefined;
  /** Removes a seat's occupant. Set only for the host. */
  onRemove?: (seat: string) => void;
}

export function Seats({ match, pack, me, present, onRemove }: Props) {
  const messages = useMessages();
  const { lobby } = messages;
  const names = createNames(match, pack, messages);
  return (
    <ol class="seats" aria-label={lobby.seats}>
      {match.seats.map((info) => {
        const { seat } = info;
        const name = names.seat(seat);
        const faction = getFactionName(pack, seat, messages);
        return (
          <li key={seat}>
            <Emblem colorIndex={getColorIndex(match, pack, seat)} />
            <span class="who">
              <span class="named">
                <strong>{name}</strong>
                <PlayerLink info={info} />
              </span>
              <span class="hint">
                {name !== faction && `${faction} · `}
                <SeatStatus info={info} me={me} present={present} />
              </span>
            </span>
            {onRemove && seat !== me && (
              <button class="round" aria-label={lobby.remove(name)} onClick={() => onRemove(seat)}>
                <Icon name="close" />
              </button>
            )}
          </li>
        );
      })}
      {Array.from({ length: match.tableSize - match.seats.length }, (_, index) => (
        <li key={index} class="empty">
          {lobby.emptySeat}
        </li>
      ))}
    </ol>
  );
}
