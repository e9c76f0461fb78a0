import { useState } from "preact/hooks";

import { Invitation } from "../lobby/Invitation";
import { Settings } from "../lobby/Settings";
import { buildHref } from "../routes";
import { Dialog } from "../ui/Dialog";
import { ErrorMessage } from "../ui/Page";
import { useTask } from "../ui/tasks";
import type { MatchSession } from "../matchSession";
import { useMessages } from "../messages";
import { SeatTools } from "./SeatTools";

interface Props {
  session: MatchSession;
  isPlaying: boolean;
  onClose: () => void;
}

export function Menu({ session, isPlaying, onClose }: Props) {
  const { ladders, lobby, table } = useMessages();
  const { match, pack, client } = session;
  const task = useTask();
  const [warned, setWarned] = useState(false);
  const resign = () => task.run(() => client.play.resign({ matchId: match.id }).then(onClose));
  return (
    <Dialog title={<bdi>{match.name || lobby.untitled}</bdi>} onClose={onClose}>
      <Settings match={match} pack={pack} />
      <Invitation session={session} />
      {match.seats.map(({ seat }) => (
        <SeatTools key={seat} seat={seat} />
      ))}
      <div class="buttons">
        <a class="button" href={buildHref({ page: "home" })}>
          {lobby.home}
        </a>
        {isPlaying && (
          <button aria-expanded={warned} onClick={() => setWarned(!warned)}>
            {table.resign}
          </button>
        )}
      </div>
      {isPlaying && warned && (
        <>
          {match.ladderId && <p class="problem">{ladders.resignHint}</p>}
          <p>{table.resignHint}</p>
          <button class="danger" data-move="resign" onClick={resign}>
            {match.ladderId ? ladders.resignConfirm : table.resignConfirm}
          </button>
        </>
      )}
      <ErrorMessage error={task.error} />
    </Dialog>
  );
}
