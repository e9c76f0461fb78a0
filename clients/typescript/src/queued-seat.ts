import type { Client } from "./client.js";
import { type MatchInfo, MatchState } from "./gen/index.js";

/** The LeaveMatch timeout. The server soon frees a disconnected player's seat anyway. */
export const LEAVE_TIMEOUT_MS = 2_000;

/** A bot's seat, which is freed if the bot stops while it waits in the queue. */
export class QueuedSeat {
  readonly client: Client;
  readonly matchId: string;
  waiting = false;

  constructor(client: Client, matchId: string) {
    this.client = client;
    this.matchId = matchId;
  }

  updateFromMatch(match: MatchInfo | undefined): void {
    // House bots also fill the lobby of a rematch, but that is unlisted.
    this.waiting = match?.state === MatchState.LOBBY && !!match.fillTime && !match.unlisted;
  }

  async leave(): Promise<void> {
    if (!this.waiting) return;
    const signal = AbortSignal.timeout(LEAVE_TIMEOUT_MS);
    await this.client.lobby.leaveMatch({ matchId: this.matchId }, { signal }).catch(() => {});
  }
}
