import { useEffect, useMemo, useState } from "preact/hooks";

import { Home } from "./home/Home";
import { NewTable } from "./home/NewTable";
import { Ladders } from "./ladder/Ladders";
import { NewLeague } from "./ladder/NewLeague";
import { Rated } from "./ladder/Rated";
import { Standings } from "./ladder/Standings";
import { Queue } from "./lobby/Queue";
import { MatchPage } from "./MatchPage";
import { localStore } from "./net/storage";
import { Account } from "./players/Account";
import { PlayerPage } from "./players/PlayerPage";
import { Replay } from "./replay/Replay";
import { buildHref, parseRoute, type Route } from "./routes";
import { OutageNotice } from "./ui/Page";
import { type Language, LANGUAGES, pickLanguage, LocaleContext } from "./messages";

function renderPage(route: Route) {
  const key = buildHref(route);
  switch (route.page) {
    case "home":
      return <Home />;
    case "new":
      return <NewTable />;
    case "queue":
      return <Queue key={key} route={route} />;
    case "match":
      return <MatchPage key={key} route={route} />;
    case "replay":
      return <Replay key={key} route={route} />;
    case "me":
      return <Account key={key} ladderId={route.ladderId} />;
    case "player":
      return <PlayerPage key={key} idOrName={route.player} />;
    case "rated":
      return <Rated key={key} ladderId={route.ladderId} />;
    case "ladder":
      return <Standings key={key} route={route} />;
    case "ladders":
      return <Ladders />;
    case "league":
      return <NewLeague />;
  }
}

/** Pages that report the outages of their own stream. */
const STREAMING_PAGES: Route["page"][] = ["queue", "match", "rated"];

export function App() {
  const [hash, setHash] = useState(location.hash);
  const [language, setLanguage] = useState(() =>
    pickLanguage([localStore.get("language"), ...navigator.languages]),
  );
  useEffect(() => {
    const handleHashChange = () => {
      setHash(location.hash);
      scrollTo(0, 0);
    };
    handleHashChange();
    addEventListener("hashchange", handleHashChange);
    return () => removeEventListener("hashchange", handleHashChange);
  }, []);
  useEffect(() => {
    document.documentElement.lang = language;
  }, [language]);
  const localeContext = useMemo(
    () => ({
      messages: LANGUAGES[language].messages,
      setLanguage(next: Language) {
        localStore.set("language", next);
        setLanguage(next);
      },
    }),
    [language],
  );
  const route = parseRoute(hash);
  return (
    <LocaleContext.Provider value={localeContext}>
      {!STREAMING_PAGES.includes(route.page) && <OutageNotice />}
      {renderPage(route)}
    </LocaleContext.Provider>
  );
}
