import { getServerInfo } from "../net/server";
import { buildInvitationUrl } from "../routes";
import { CopyField } from "../ui/CopyField";
import { ErrorMessage } from "../ui/Page";
import { useLoaded } from "../ui/tasks";
import type { MatchSession } from "../matchSession";
import { useMessages } from "../messages";

export function Invitation({ session: { client, route } }: { session: MatchSession }) {
  const { lobby } = useMessages();
  const { value: link, error } = useLoaded(route.matchId, async (matchId) => {
    const { invitation } = await client.lobby.getMatch({ matchId, invitation: route.invitation });
    return buildInvitationUrl(matchId, invitation, (await getServerInfo()).grpcPort);
  });
  return (
    <div>
      <CopyField label={lobby.invitation} name="invitation" value={link} />
      <p class="hint">{lobby.invitationHint}</p>
      <ErrorMessage error={error} />
    </div>
  );
}
