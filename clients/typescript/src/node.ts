// gRPC over HTTP/2, for Node.

import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";
import { Client } from "./client.js";
import type { ClientOptions } from "./options.js";

/** The server tolerates a ping every 10 seconds. */
const PING_INTERVAL_MS = 15_000;

export interface ConnectOptions extends Omit<ClientOptions, "dropConnection"> {
  /** True trusts Node's usual authorities; `ca` trusts those in a PEM text. Default: no TLS. */
  tls?: boolean | { ca: string | Uint8Array } | undefined;
}

/**
 * A client of the gRPC server at HOST:PORT.
 *
 * It connects on first use and needs no closing: an idle connection does not keep Node running.
 */
export function connect(address: string, { tls, ...options }: ConnectOptions = {}): Client {
  const baseUrl = `${tls ? "https" : "http"}://${address}`;
  if (address.includes("/") || !URL.canParse(baseUrl)) {
    throw new TypeError(`the server's address must be HOST:PORT, not ${JSON.stringify(address)}`);
  }
  const sessionManager = new Http2SessionManager(
    baseUrl,
    { pingIntervalMs: PING_INTERVAL_MS },
    typeof tls === "object" ? { ca: Buffer.from(tls.ca) } : {},
  );
  const transport = createGrpcTransport({ baseUrl, sessionManager });
  return new Client(transport, { ...options, dropConnection: () => sessionManager.abort() });
}
