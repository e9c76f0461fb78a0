// A bot that plays at random and trades a little. It knows no rule: the prompt says what is legal.
//
//     node bot.ts HOST:PORT [MATCH [INVITATION]]
//
// With no match, it makes one against two house bots. It reads DIKTAT_API_KEY, DIKTAT_TLS_CA (a PEM
// file, which turns on TLS) and DIKTAT_SEAT_TOKEN (the same token gets the same seat again).

import { randomInt } from "node:crypto";
import { readFileSync } from "node:fs";
import { create, equals } from "@bufbuild/protobuf";
import {
  type ActionInit,
  Agent,
  type Choices,
  DiktatError,
  ErrorReason,
  GoodsSchema,
  runBot,
  type Target,
  type View,
} from "@diktat/client";
import { connect } from "@diktat/client/node";

const pick = <T>(items: T[]) => items[randomInt(items.length)] as T;
const aim = ({ sector, stack, height }: Target) => ({
  sector,
  stack,
  position: 1 + randomInt(height),
});

/** Draws from the listed actions and from one of each kind that the choices describe. */
function choose({ defaultAction, listed, send, spy, assassinate, bid }: Choices): ActionInit {
  const actions: ActionInit[] = [defaultAction ?? {}, ...listed];
  if (send?.hand) {
    const hand = [
      ...Array<Agent>(send.hand.emissary).fill(Agent.EMISSARY),
      ...Array<Agent>(send.hand.guard).fill(Agent.GUARD),
      ...Array<Agent>(send.hand.citizen).fill(Agent.CITIZEN),
    ];
    const team = hand.slice(0, 1 + randomInt(hand.length));
    actions.push({ kind: { case: "send", value: { sector: pick(send.sectors), team } } });
  }
  if (spy?.targets.length) actions.push({ kind: { case: "spy", value: aim(pick(spy.targets)) } });
  if (assassinate) {
    actions.push({ kind: { case: "assassinate", value: aim(pick(assassinate.targets)) } });
  }
  if (bid) actions.push({ kind: { case: "bid", value: { pp: randomInt(bid.maxPp + 1) } } });
  return pick(actions);
}

const ONE_PP = create(GoodsSchema, { pieces: { pp: 1 } });
const ONE_CITIZEN = create(GoodsSchema, { pieces: { citizen: 1 } });
let offeredInCycle = 0;

/** Sells a Citizen for 1 PP, and once a cycle tries to buy one from the next player. */
function trade({ viewer, players, offers, cycle, waiting }: View): ActionInit | undefined {
  const me = players.findIndex(({ seat }) => seat === viewer);
  const screen = players[me]?.screen;
  const offer = offers.find(({ receiver }) => receiver === viewer);
  if (offer?.give && offer.get) {
    const { maker: seat, offerId, give, get } = offer;
    const fair = equals(GoodsSchema, give, ONE_PP) && equals(GoodsSchema, get, ONE_CITIZEN);
    return fair && screen?.citizen
      ? { kind: { case: "accept", value: { seat, offerId } } }
      : { kind: { case: "decline", value: { seat } } };
  }
  // An offer lapses when its maker answers a prompt, so make it while that player is thinking.
  const seat = players[(me + 1) % players.length]?.seat ?? "";
  if (offeredInCycle === cycle || !screen?.pp || !waiting.includes(seat)) return undefined;
  offeredInCycle = cycle;
  return { kind: { case: "offer", value: { seat, give: ONE_PP, get: ONE_CITIZEN } } };
}

async function main(address: string, matchId = "", invitation = "") {
  const { DIKTAT_API_KEY, DIKTAT_TLS_CA, DIKTAT_SEAT_TOKEN } = process.env;
  const client = connect(address, {
    apiKey: DIKTAT_API_KEY,
    tls: DIKTAT_TLS_CA ? { ca: readFileSync(DIKTAT_TLS_CA) } : false,
    onRetry: (error) => console.error("retrying:", error.message),
  });

  if (!matchId) {
    const settings = { tableSize: 3, startWhenFull: true };
    const created = await client.lobby.createMatch({ settings, houseBots: [{}, {}] });
    matchId = created.match?.id ?? "";
  }
  const { ticket } = await client.lobby.joinMatch({
    matchId,
    invitation,
    seatToken: DIKTAT_SEAT_TOKEN,
    name: "TypeScript bot",
  });
  console.log(`playing ${ticket?.seat} in match ${matchId}`);

  const match = await runBot(client.withToken(ticket?.seatToken ?? ""), matchId, {
    choose,
    trade,
    onTradeRefused: (error) => console.error("no deal:", error.message),
    onRestart() {
      console.error("the match has gone back");
      offeredInCycle = 0;
    },
  });
  console.log("winners:", match.winners.join(" "));
}

const [address, ...rest] = process.argv.slice(2);
try {
  if (address) await main(address, ...rest);
  else {
    console.error("usage: node bot.ts HOST:PORT [MATCH [INVITATION]]");
    process.exitCode = 1;
  }
} catch (error) {
  if (!(error instanceof DiktatError)) throw error;
  console.error(`${error.reason ? ErrorReason[error.reason] : "failed"}: ${error.message}`);
  process.exitCode = 1;
}
