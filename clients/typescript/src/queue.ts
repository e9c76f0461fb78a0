import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { raceWithSignal } from "./abort.js";
import { sleepWithJitter } from "./backoff.js";
import { type Bot, playSeat } from "./bot.js";
import type { Client } from "./client.js";
import { hasErrorReason } from "./errors.js";
import {
  ErrorReason,
  type JoinQueueRequest,
  JoinQueueRequestSchema,
  type MatchInfo,
} from "./gen/index.js";
import { LEAVE_TIMEOUT_MS, QueuedSeat } from "./queued-seat.js";

const QUEUE_SEAT_LOST_REASONS = [
  ErrorReason.TOKEN_INVALID,
  ErrorReason.TOKEN_IN_USE,
  ErrorReason.MATCH_NOT_FOUND,
];
const MAX_REJOINS = 5;
const REJOIN_DELAY_MS = 500;

/**
 * Joins the queue and plays the match that it gets, as `runBot` does. It returns the match, and the
 * seat that the bot had.
 *
 * If it loses its queue seat, as after a network failure, it joins again with a new token. If the
 * signal is aborted while it waits, it leaves the queue.
 */
export async function playQueue(
  client: Client,
  request: MessageInitShape<typeof JoinQueueRequestSchema>,
  bot: Bot,
  options: { signal?: AbortSignal | undefined } = {},
): Promise<{ match: MatchInfo; seat: string }> {
  const { signal } = options;
  let join = create(JoinQueueRequestSchema, request);
  for (let rejoinCount = 0; ; rejoinCount++) {
    let queued: QueuedSeat | undefined;
    try {
      const { ticket } = await joinQueue(client, join, signal);
      queued = new QueuedSeat(client.withToken(ticket?.seatToken ?? ""), ticket?.match?.id ?? "");
      queued.waiting = true;
      return { match: await playSeat(queued, bot, signal), seat: ticket?.seat ?? "" };
    } catch (error) {
      const started = queued && !queued.waiting;
      if (
        started ||
        !hasErrorReason(error, ...QUEUE_SEAT_LOST_REASONS) ||
        rejoinCount === MAX_REJOINS
      )
        throw error;
    }
    join = { ...join, seatToken: "" };
    await sleepWithJitter(REJOIN_DELAY_MS, signal);
  }
}

/**
 * Waits up to `LEAVE_TIMEOUT_MS` after `signal` aborts, since the ticket is needed to free the
 * seat.
 */
async function joinQueue(
  client: Client,
  request: JoinQueueRequest,
  signal: AbortSignal | undefined,
) {
  signal?.throwIfAborted();
  const controller = new AbortController();
  const joining = client.lobby.joinQueue(request, { signal: controller.signal });
  try {
    return await raceWithSignal(joining, signal);
  } catch (error) {
    return await raceWithSignal(joining, AbortSignal.timeout(LEAVE_TIMEOUT_MS)).catch(() => {
      controller.abort();
      throw error;
    });
  }
}
