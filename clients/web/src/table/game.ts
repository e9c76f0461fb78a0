/** The contexts and types that the table's components share. */

import type { ActionInit, Choices, MatchInfo, Pack, Update, View } from "@diktat/client";
import { createContext } from "preact";
import { useContext } from "preact/hooks";

import type { AgentKind } from "../pieces";
import type { Names } from "../messages/grammar";

/** The subject of the details dialog. */
export type Subject = { sector: string } | { card: number } | { seat: string } | { guide: true };

export interface Game {
  match: MatchInfo;
  pack: Pack;
  view: View;
  updates: readonly Update[];
  /** The viewer's own seat. */
  me: string | undefined;
  present: readonly string[] | undefined;
  /** The seats whose talk the viewer hides. */
  muted: readonly string[];
  names: Names;
  getSeatColor: (seat: string) => number;
  inspect: (subject: Subject | undefined) => void;
}

/** A partially composed action that has not been submitted. */
export type Intent =
  | { kind: "send"; sector?: string; team: AgentKind[] }
  | { kind: "spy" | "assassinate" | "extend" }
  | { kind: "choose"; sector: string; stack: number };

/** The player's unsubmitted input for a prompt. */
export interface Draft {
  intent?: Intent;
  bid?: number;
}

/** The player's controls. Undefined for a spectator and in a replay. */
export interface Controls {
  /** The legal choices of the pending prompt, if there is one. */
  choices: Choices | undefined;
  intent: Intent | undefined;
  setIntent: (intent: Intent | undefined) => void;
  bid: number;
  setBid: (pp: number) => void;
  /** Submits `action` for the prompt. `label` is displayed while it is in flight. */
  play: (action: ActionInit, label: string) => void;
  /** Sends an action that makes, accepts, declines or withdraws an offer. */
  sendTradeAction: (action: ActionInit) => Promise<unknown>;
  /** Opens the trade dialog. Undefined when the rules forbid trades. */
  openTrade: ((seat: string) => void) | undefined;
}

export const GameContext = createContext<Game | undefined>(undefined);
export const ControlsContext = createContext<Controls | undefined>(undefined);

export function useGame(): Game {
  const game = useContext(GameContext);
  if (!game) throw new TypeError("useGame must be called inside a Table component");
  return game;
}

export const useControls = () => useContext(ControlsContext);

export const findPlayer = (view: View, seat: string | undefined) =>
  view.players.find((player) => player.seat === seat);
