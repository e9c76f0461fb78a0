import { createNames } from "../names";
import { activateCredential, listSeatCredentials } from "../net/credentials";
import type { MatchSession } from "../matchSession";
import { useMessages } from "../messages";

/** Buttons that let a tab without a seat resume one of this browser's seats in the match. */
export function OtherSeats({ session: { match, pack, setCredential } }: { session: MatchSession }) {
  const messages = useMessages();
  const names = createNames(match, pack, messages);
  return (
    <>
      {listSeatCredentials(match.id)
        .filter((credential) => match.seats.some(({ seat }) => seat === credential.seat))
        .map((credential) => (
          <button
            key={credential.token}
            onClick={() => setCredential(activateCredential(credential))}
          >
            {messages.lobby.returnTo(names.seat(credential.seat ?? ""))}
          </button>
        ))}
    </>
  );
}
