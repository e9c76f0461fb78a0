// Uses the parts of the client that the example bot does not. See projects.py.

import { type Bot, DiktatError, ErrorReason, playLadder, playQueue, runBot } from "@diktat/client";
import { connect } from "@diktat/client/node";

const [mode, address, matchId, argument] = process.argv.slice(2);
const client = connect(address, {
  patienceMs: ["impatient", "ladder"].includes(mode) ? 500 : undefined,
  attemptTimeoutMs: mode === "hasty" ? 1000 : undefined,
});
const stop = new AbortController();
try {
  if (["join", "impatient", "hasty"].includes(mode)) {
    await client.lobby.joinMatch({ matchId, faction: argument });
  } else if (mode === "cheat") {
    await runBot(client.withToken(argument), matchId, {
      choose: () => ({ kind: { case: "stop", value: {} } }),
    });
  } else if (mode === "fail") {
    await runBot(client.withToken(argument), matchId, {
      choose: () => new Promise(() => {}),
      onUpdate: () => Promise.reject(new Error("on purpose")),
    }).catch((error) => {
      console.log("caught", error.message);
      process.exit(1);
    });
  } else if (mode === "nothing") {
    await runBot(client.withToken(argument), matchId, { choose: () => undefined as never });
  } else if (mode === "haggle") {
    const get = { pieces: { pp: 1 } };
    await runBot(client.withToken(argument), matchId, {
      choose: (_, { players, viewer }) => ({
        kind: { case: "offer", value: { seat: players.find((p) => p.seat !== viewer)!.seat, get } },
      }),
      accepts: (_, offer) => !!offer.give?.pieces?.pp || { seat: offer.maker, get },
      hear({ viewer }, { kind }) {
        if (kind.case === "cycleBegan") return { text: "hello" };
        if (kind.case !== "talked" || kind.value.seat === viewer) return undefined;
        return { text: kind.value.text + kind.value.text, to: kind.value.seat };
      },
    });
  } else if (mode === "ladder") {
    let bots = 0;
    const newBot = (): Bot => {
      console.log("new bot");
      if (++bots === 2) throw new Error("failed on purpose");
      return { choose: (choices) => choices.defaultAction! };
    };
    const entry = { ladderId: matchId, atOnce: Number(process.env.AT_ONCE) };
    await playLadder(client.withPlayerKey(argument), entry, newBot, {
      onResult: (result) => console.log("result", result.matchId),
    });
  } else if (mode === "chat") {
    const { play } = client.withToken(argument);
    const lines = Array.from({ length: 40 }, (_, line) => play.talk({ matchId, text: `${line}` }));
    await Promise.all(lines);
  } else if (mode === "queue") {
    process.once("SIGTERM", () => stop.abort());
    if (argument !== "wait") process.stdin.once("data", () => stop.abort()).unref();
    const queue = { tableSize: 2, timeLimit: { seconds: BigInt(matchId) }, maxWait: { seconds: 600n } };
    await playQueue(client, queue, { choose: (choices) => choices.defaultAction! }, stop);
  } else {
    const options = { afterCursor: Number(argument), signal: stop.signal };
    for await (const item of client.watch(matchId, options)) {
      if (item.case === "opened") console.log("opened");
      if (item.case === "update") console.log(item.value.cursor);
      if (mode === "cancel") setTimeout(() => stop.abort(), 100);
    }
  }
  console.log("done");
} catch (error) {
  if (error instanceof DiktatError) {
    const facts = Object.entries(error.facts).map(([name, value]) => `${name}=${value}`);
    const reason = ErrorReason[error.reason];
    console.log(String(error.code), reason, String(error.retryable), ...facts);
  } else if (error === stop.signal.reason) console.log("cancelled");
  else throw error;
}
