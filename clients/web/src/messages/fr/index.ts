import type { Messages } from "../en";
import { advice } from "./advice";
import { cards } from "./cards";
import { effects } from "./effects";
import { events } from "./events";
import { ladders } from "./ladders";
import { lobby } from "./lobby";
import { moves } from "./moves";
import { players } from "./players";
import { errors } from "./errors";
import { table } from "./table";
import { things } from "./things";

export const fr: Messages = {
  locale: "fr",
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
