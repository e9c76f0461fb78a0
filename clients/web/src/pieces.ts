/** Maps the contract's counts and enums to the keys of icons and messages. */

import { create } from "@bufbuild/protobuf";
import {
  type AbilityUsed,
  Agent,
  ElementIdSchema,
  type Gain,
  GainSchema,
  MarkKind,
  Piece,
  type Pieces,
} from "@diktat/client";

export const AGENT_KINDS = ["emissary", "guard", "citizen"] as const;
export const PIECE_KINDS = [...AGENT_KINDS, "spy", "assassin", "pp"] as const;

export type AgentKind = (typeof AGENT_KINDS)[number];
export type PieceKind = (typeof PIECE_KINDS)[number];
export type Kind = PieceKind | "vp" | "pawns";
export type Counts = Partial<Record<Kind, number>>;

export const AGENTS: Record<AgentKind, Agent> = {
  emissary: Agent.EMISSARY,
  guard: Agent.GUARD,
  citizen: Agent.CITIZEN,
};

const PIECES: Partial<Record<Piece, PieceKind>> = {
  [Piece.CITIZEN]: "citizen",
  [Piece.GUARD]: "guard",
  [Piece.EMISSARY]: "emissary",
  [Piece.SPY]: "spy",
  [Piece.ASSASSIN]: "assassin",
};

export const FACTION = create(ElementIdSchema, { kind: { case: "faction", value: {} } });

export const MARKS = [
  { kind: MarkKind.REVEALED, name: "revealed", icon: "spy" },
  { kind: MarkKind.PROTECTED, name: "protected", icon: "lock" },
  { kind: MarkKind.PROMOTED, name: "promoted", icon: "emissary" },
] as const;

/** Returns the kind of `agent`, or undefined if it is hidden from the viewer. */
export const getAgentKind = (agent: Agent) => AGENT_KINDS.find((kind) => AGENTS[kind] === agent);

export const getPieceKind = (piece: Piece) => PIECES[piece];

/** Returns a `[kind, count]` pair for each positive count in `bundle`. */
export function getBundleEntries(bundle: Gain | Pieces | undefined): [Kind, number][] {
  const counts: Counts =
    bundle && "vp" in bundle
      ? { ...bundle.pieces, vp: bundle.vp, pawns: bundle.pawns }
      : { ...bundle };
  return ([...PIECE_KINDS, "vp", "pawns"] as const)
    .map((kind): [Kind, number] => [kind, counts[kind] ?? 0])
    .filter(([, count]) => count > 0);
}

export const getAbilityCost = ({ cost, costVp }: AbilityUsed) =>
  create(GainSchema, { pieces: cost, vp: costVp });
