import type { SeatInfo } from "@diktat/client";

import { Icon } from "../art/Icon";
import { isolateBidi } from "../names";
import { useIdentity } from "../net/identity";
import { buildHref, MAIN_LADDER } from "../routes";
import { useMessages } from "../messages";

/** Navigation links to the player and ladder pages. */
export function Links() {
  const { ladders, players } = useMessages();
  const me = useIdentity();
  const links: [link: string, label: string][] = [
    [buildHref({ page: "ladder", ladderId: MAIN_LADDER, invitation: "" }), ladders.standings],
    [buildHref({ page: "ladders" }), ladders.leagues],
    [buildHref({ page: "me", ladderId: "" }), me ? players.account : players.pickName],
  ];
  if (me) links.splice(2, 0, [buildHref({ page: "player", player: me.id }), players.myPage]);
  return (
    <nav class="links" aria-label={players.links}>
      {links.map(([link, label]) => (
        <a key={link} href={link} aria-current={link === location.hash ? "page" : undefined}>
          {label}
        </a>
      ))}
    </nav>
  );
}

/**
 * Links to a registered player's page. It opens a new tab, since this one may hold a queue seat.
 */
export function PlayerLink({ info, long }: { info: SeatInfo | undefined; long?: boolean }) {
  const { players } = useMessages();
  if (!info?.playerId) return null;
  const label = players.pageOf(isolateBidi(info.name));
  return (
    <a
      class={long ? "button player-link" : "badge player-link"}
      href={buildHref({ page: "player", player: info.playerId })}
      target="_blank"
      aria-label={label}
      title={label}
    >
      <Icon name="badge" />
      {long && players.page}
    </a>
  );
}
