// The client and the whole contract. Nothing here needs Node, so a browser can bundle it.

export { type ActionInit, type Bot, type OfferInit, runBot } from "./bot.js";
export { Client } from "./client.js";
export { DiktatError } from "./errors.js";
export * from "./gen/index.js";
export { type LadderOptions, playLadder } from "./ladder.js";
export type { ClientOptions } from "./options.js";
export { playQueue } from "./queue.js";
export type { Talk } from "./talking.js";
export { newToken } from "./transport.js";
export type { Item, Watch, WatchOptions } from "./watch.js";
