import { useState } from "preact/hooks";

import { useMessages } from "../messages";
import { ErrorMessage } from "./Page";
import { useLoaded } from "./tasks";

export interface Paged<P> {
  pages: P[];
  error: unknown;
  busy: boolean;
  /** Loads the next page, or retries a failed one. Undefined after the last page. */
  loadMore: (() => void) | undefined;
}

/** Loads a paginated list, appending one page at a time. */
export function usePages<P extends { nextPageToken: string }>(
  load: (pageToken: string, signal: AbortSignal) => Promise<P>,
): Paged<P> {
  const [previousPages, setPreviousPages] = useState<P[]>([]);
  const [attemptCount, setAttemptCount] = useState(0);
  const token = previousPages.at(-1)?.nextPageToken ?? "";
  const { value, error } = useLoaded(`${attemptCount} ${token}`, async (_, signal) => ({
    token,
    page: await load(token, signal),
  }));
  if (value?.token !== token)
    return {
      pages: previousPages,
      error,
      busy: error === undefined,
      loadMore: () => setAttemptCount(attemptCount + 1),
    };
  const pages = [...previousPages, value.page];
  const loadMore = value.page.nextPageToken ? () => setPreviousPages(pages) : undefined;
  return { pages, error, busy: false, loadMore };
}

export function LoadMoreButton<P>({
  paged: { pages, error, busy, loadMore },
}: {
  paged: Paged<P>;
}) {
  const { lobby } = useMessages();
  return (
    <>
      {loadMore && pages.length > 0 && (
        <button class="quiet" data-more aria-busy={busy} onClick={loadMore}>
          {lobby.moreTables}
        </button>
      )}
      <ErrorMessage error={error} />
    </>
  );
}
