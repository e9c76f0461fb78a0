import type { Client, MatchInfo, Pack } from "@diktat/client";

import type { MatchSubscription } from "./net/matchSubscription";
import type { MatchCredential } from "./net/credentials";
import type { MatchRoute } from "./routes";

/** This tab's state and credentials for one match. */
export interface MatchSession {
  route: MatchRoute;
  match: MatchInfo;
  pack: Pack;
  subscription: MatchSubscription;
  /** Authenticates with the seat token, else the host token, else as a spectator. */
  client: Client;
  credential: MatchCredential | undefined;
  host: MatchCredential | undefined;
  /** Changes which seat this tab plays. */
  setCredential: (credential: MatchCredential | undefined) => void;
}
