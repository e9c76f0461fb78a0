/** Queries the legal choices that the server sends. */

import { type Action, type Choices, Question } from "@diktat/client";

import type { Controls } from "./game";

type Kind = Exclude<Action["kind"], { case: undefined }>;
type Listed<Case extends Kind["case"]> = Action & { kind: Extract<Kind, { case: Case }> };

export const getListedActions = <Case extends Kind["case"]>(
  choices: Choices | undefined,
  ...cases: Case[]
) =>
  (choices?.listed ?? []).filter((action): action is Listed<Case> =>
    cases.some((name) => name === action.kind.case),
  );

/** Returns the action that clicking an agent would currently play. */
export function getTargetMode(controls: Controls | undefined): "spy" | "assassinate" | undefined {
  const question = controls?.choices?.question;
  const intent = controls?.intent?.kind;
  if (question === Question.LOOK || intent === "spy") return "spy";
  if (question === Question.STRIKE || intent === "assassinate") return "assassinate";
  return undefined;
}
