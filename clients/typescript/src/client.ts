import { createClient, type Client as Stub, type Transport } from "@connectrpc/connect";
import {
  type EnterLadderRequest,
  LadderService,
  LobbyService,
  PlayerService,
  PlayService,
} from "./gen/index.js";
import { streamLadderItems } from "./ladder-stream.js";
import type { ClientOptions } from "./options.js";
import { createRetryingTransport } from "./transport.js";
import { Watch, type WatchOptions } from "./watch.js";

/**
 * The generated stubs, with retries and stream resumption.
 *
 * Every call through the four services carries its metadata, and fails with a DiktatError. A unary
 * call also gets a request id or a new token where it has none, and is retried with them, so it
 * takes effect once. Its `timeoutMs` bounds one attempt; a `signal` bounds them all. One
 * client sends its actions and talk in order, each once the one before is answered.
 */
export class Client {
  readonly lobby: Stub<typeof LobbyService>;
  readonly play: Stub<typeof PlayService>;
  readonly players: Stub<typeof PlayerService>;
  readonly ladder: Stub<typeof LadderService>;
  readonly #transport: Transport;
  readonly #options: ClientOptions;

  /** Works over any Connect transport. On Node, `connect` makes one. */
  constructor(transport: Transport, options: ClientOptions = {}) {
    this.#transport = transport;
    this.#options = options;
    this.lobby = createClient(LobbyService, createRetryingTransport(transport, options));
    this.play = createClient(PlayService, createRetryingTransport(transport, options));
    this.players = createClient(PlayerService, createRetryingTransport(transport, options));
    this.ladder = createClient(LadderService, createRetryingTransport(transport, options));
  }

  /** A client on the same connection that calls as a player. */
  withPlayerKey(playerKey: string): Client {
    return new Client(this.#transport, { ...this.#options, playerKey });
  }

  /** A client on the same connection that calls as a seat or a host. */
  withToken(token: string): Client {
    return new Client(this.#transport, { ...this.#options, token });
  }

  /** Follows a match: as a seat if this client has its token, and otherwise as a spectator. */
  watch(matchId: string, options: WatchOptions = {}): Watch {
    return new Watch(this.play, this.#options, matchId, options);
  }

  /** @internal Use `playLadder`. */
  ladderItems(request: EnterLadderRequest, signal: AbortSignal) {
    return streamLadderItems(this.ladder, this.#options, request, signal);
  }
}
