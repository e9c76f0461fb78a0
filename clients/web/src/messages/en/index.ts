import { advice } from "./advice";
import { effects } from "./effects";
import { events } from "./events";
import { ladders } from "./ladders";
import { lobby } from "./lobby";
import { moves } from "./moves";
import { players } from "./players";
import { errors } from "./errors";
import { table } from "./table";
import { things } from "./things";

/** A pack with one name for each card has it in English. */
const cards = new Map<string, Map<string, string>>();

export const en = {
  locale: "en",
  advice,
  cards,
  effects,
  events,
  ladders,
  lobby,
  moves,
  players,
  errors,
  table,
  things,
};

export type Messages = typeof en;
