import { Code } from "@connectrpc/connect";
import type { DiktatError } from "@diktat/client";
import type { ComponentChildren } from "preact";
import { useContext, useEffect } from "preact/hooks";

import { Panorama } from "../art/Skyline";
import { isConnectionError, useOutage } from "../net/outage";
import { buildHref } from "../routes";
import { formatError, type Language, LANGUAGES, LocaleContext, useMessages } from "../messages";
import type { Names } from "../messages/grammar";

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = title ? `${title} · Diktat` : "Diktat";
  }, [title]);
}

export function Header({ children }: { children?: ComponentChildren }) {
  const { messages, setLanguage } = useContext(LocaleContext);
  const codes = Object.keys(LANGUAGES) as Language[];
  const nextLanguage = codes[codes.findIndex((code) => code === messages.locale) + 1] ?? "en";
  return (
    <header class="masthead">
      <a class="wordmark" href={buildHref({ page: "home" })} title={messages.lobby.home}>
        Diktat
      </a>
      {children}
      <button
        class="quiet language"
        lang={nextLanguage}
        title={LANGUAGES[nextLanguage].name}
        onClick={() => setLanguage?.(nextLanguage)}
      >
        <span class="wide-only">{LANGUAGES[nextLanguage].name}</span>
        <span class="narrow-only">{nextLanguage.toUpperCase()}</span>
      </button>
    </header>
  );
}

interface PageProps {
  title: string;
  nav?: ComponentChildren;
  children?: ComponentChildren;
}

/** The layout of the pages outside a game: one panel over the panorama. */
export function Page({ title, nav, children }: PageProps) {
  useTitle(title);
  return (
    <div class="page">
      <Header />
      <main class="panel">
        {nav}
        <h1>
          <bdi>{title}</bdi>
        </h1>
        {children}
      </main>
      <Panorama />
    </div>
  );
}

export function ErrorMessage({ error, names }: { error: unknown; names?: Names }) {
  const messages = useMessages();
  const outage = useOutage();
  if (error === undefined) return null;
  const isRecovered = isConnectionError(error) && !outage;
  return (
    <p class={isRecovered ? "notice" : "problem"} role="alert">
      {isRecovered ? messages.lobby.reconnected : formatError(error, messages, names)}
    </p>
  );
}

/** Shows this tab's current outage. A page with a stream passes the stream's `outage`. */
export function OutageNotice({ outage: streamOutage }: { outage?: DiktatError }) {
  const messages = useMessages();
  const callOutage = useOutage();
  const outage = streamOutage ?? callOutage;
  const isRateLimited = outage?.code === Code.ResourceExhausted;
  return (
    <div role="status">
      {outage && (
        <p class="offline">
          {isRateLimited ? formatError(outage, messages) : messages.lobby.reconnecting}
        </p>
      )}
    </div>
  );
}

export function ErrorPage({ children }: { children: ComponentChildren }) {
  const { lobby } = useMessages();
  return (
    <Page title={lobby.deadEnd}>
      {children}
      <a class="button" href={buildHref({ page: "home" })}>
        {lobby.home}
      </a>
    </Page>
  );
}

/** The placeholder for a page that is loading or failed to load. */
export function LoadingPage({ error }: { error: unknown }) {
  const { lobby } = useMessages();
  if (error === undefined) return <Page title={lobby.loading} />;
  return (
    <ErrorPage>
      <ErrorMessage error={error} />
    </ErrorPage>
  );
}
