/** Formats an action for hints and reviews, where there is no event to format. */

import { type Action, type Choose, ManoeuvreKind } from "@diktat/client";

import { AGENT_KINDS, AGENTS, getPieceKind } from "../pieces";
import type { Words } from "../messages";
import { joinParts, getTranslation } from "../messages/grammar";
import { getPendingEffect } from "./effects";
import type { Game } from "./game";

/** The game state before the action. */
type Position = Pick<Game, "pack" | "view" | "names">;

interface BoardLocation {
  sector: string;
  stack: number;
  position: number;
}

function formatLocation(
  { sector, stack, position }: BoardLocation,
  { view, names }: Position,
  messages: Words,
) {
  if (!stack) return sector && names.sector(sector);
  const owner = view.stacks.find(
    (candidate) => candidate.sector === sector && candidate.stack === stack,
  )?.owner;
  const name = messages.table.stackAt(stack, names.seat(owner ?? ""), names.sector(sector));
  return position ? messages.advice.agentAt(position, name) : name;
}

function formatAnswer(answer: Choose, position: Position, messages: Words): string {
  const option = getPendingEffect(position.pack, position.view)?.step.options[answer.option - 1];
  const piece = getPieceKind(answer.piece);
  const description = joinParts(
    ", ",
    option && getTranslation(option.sentence, messages.locale),
    piece && messages.things.noun(piece),
    answer.element && position.names.element(answer.element, answer.seat),
    answer.seat && position.names.seat(answer.seat),
    formatLocation(answer, position, messages),
  );
  return description ? messages.effects.choose(description) : messages.effects.pass;
}

export function formatMove(
  action: Action | undefined,
  position: Position,
  messages: Words,
): string {
  const { advice, moves, table, things } = messages;
  const { names, view } = position;
  const kind = action?.kind;
  switch (kind?.case) {
    case "first":
      return moves.goesFirst(names.seat(kind.value.seat));
    case "send": {
      const team = AGENT_KINDS.flatMap((agent) => {
        const count = kind.value.team.filter((candidate) => candidate === AGENTS[agent]).length;
        return count ? things.count(agent, count) : [];
      });
      return advice.send(things.list(team), names.sector(kind.value.sector));
    }
    case "spy":
      return moves.lookAt(formatLocation(kind.value, position, messages));
    case "spyCard":
      return moves.lookAt(table.faceDown);
    case "assassinate":
      return moves.strikeAt(formatLocation(kind.value, position, messages));
    case "stop":
      return moves.stop;
    case "extend": {
      const piece = getPieceKind(kind.value.discard);
      return piece ? advice.extend(things.count(piece, 1)) : table.manoeuvres[ManoeuvreKind.EXTEND];
    }
    case "develop":
      return table.manoeuvres[ManoeuvreKind.DEVELOP];
    case "special":
    case "manifest":
      return advice.use(names.element(kind.value.element, view.waiting[0]));
    case "resolve":
      return advice.resolve(names.sector(kind.value.sector));
    case "bid":
      return advice.bid(things.count("pp", kind.value.pp));
    case "takeCard":
      return advice.take(names.card(kind.value.card));
    case "takeMarker": {
      const marker = things.aMarker(names.sector(view.contest?.sector ?? ""));
      const { clear } = kind.value;
      return clear ? advice.takeClearing(marker, names.sector(clear)) : advice.take(marker);
    }
    case "choose":
      return formatAnswer(kind.value, position, messages);
    default:
      return "";
  }
}
