import { Icon } from "../art/Icon";
import { PlayerLink } from "../players/Links";
import { useMessages } from "../messages";
import { useGame } from "./game";
import { setMuted } from "./muting";
import { SeatEmblem } from "./parts";

/** The player page link and the mute button for `seat`. */
export function SeatTools({ seat }: { seat: string }) {
  const { players } = useMessages();
  const { match, me, muted, names } = useGame();
  const info = match.seats.find((candidate) => candidate.seat === seat);
  const isMuted = muted.includes(seat);
  const canMute = seat !== me && info?.houseBot !== "random";
  if (!canMute && !info?.playerId) return null;
  return (
    <div class="seat-tools" data-seat={seat}>
      <strong>
        <SeatEmblem seat={seat} /> {names.seat(seat)}
      </strong>
      <PlayerLink info={info} long />
      {canMute && (
        <button
          data-mute
          aria-label={(isMuted ? players.unmuteName : players.muteName)(names.seat(seat))}
          onClick={() => setMuted(match, seat, !isMuted)}
        >
          <Icon name={isMuted ? "talk" : "muted"} />
          {isMuted ? players.unmute : players.mute}
        </button>
      )}
    </div>
  );
}
