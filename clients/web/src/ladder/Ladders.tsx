import { connect } from "../net/server";
import { Links } from "../players/Links";
import { buildHref } from "../routes";
import { Page, LoadingPage } from "../ui/Page";
import { LoadMoreButton, usePages } from "../ui/paging";
import { useMessages } from "../messages";
import { formatLadderSettings } from "./parts";
import { getLadderName } from "./ratings";

export function Ladders() {
  const messages = useMessages();
  const { ladders } = messages;
  const paged = usePages((pageToken, signal) =>
    connect().ladder.listLadders({ endedToo: true, pageToken }, { signal }),
  );
  if (!paged.pages.length) return <LoadingPage error={paged.error} />;
  return (
    <Page title={ladders.listTitle} nav={<Links />}>
      <p>{ladders.listHint}</p>
      <a class="button" href={buildHref({ page: "league" })}>
        {ladders.openLeague}
      </a>
      <ul class="tables">
        {paged.pages
          .flatMap((page) => page.ladders)
          .map((ladder) => (
            <li key={ladder.id}>
              <a href={buildHref({ page: "ladder", ladderId: ladder.id, invitation: "" })}>
                <strong>
                  <bdi>{getLadderName(ladder, messages)}</bdi>
                </strong>
                <span class="hint">
                  {ladder.id} · {formatLadderSettings(ladder, messages)}
                </span>
                <span class="enter">{ladders.standings}</span>
              </a>
            </li>
          ))}
      </ul>
      <LoadMoreButton paged={paged} />
    </Page>
  );
}
