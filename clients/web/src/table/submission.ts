/** Tracks the player's answer to a prompt, from the draft until the server accepts it. */

import { useEffect, useMemo, useRef, useState } from "preact/hooks";

import type { MatchSession } from "../matchSession";
import type { Controls, Draft } from "./game";
import { getPromptKey } from "./history";
import { buildSeatKey, useSessionState } from "./sessionState";

interface Attempt {
  prompt: string;
  label: string;
  error?: unknown;
}

interface Submission extends Pick<Controls, "intent" | "setIntent" | "bid" | "setBid" | "play"> {
  /** The label of the in-flight action. No other action can be selected meanwhile. */
  sending: string | undefined;
  /** The error of the last action, until the next prompt. */
  error: unknown;
}

export function useSubmission(
  { match, subscription, client, credential }: MatchSession,
  onInteraction: () => void,
): Submission {
  const prompt = useMemo(() => getPromptKey(subscription.updates), [subscription.updates]);
  const [savedDraft, updateSavedDraft] = useSessionState<Draft & { prompt?: string }>(
    buildSeatKey("draft", match.id, credential?.seat),
    () => ({}),
  );
  const [attempt, setAttempt] = useState<Attempt>();
  const controllerRef = useRef<AbortController>(undefined);
  useEffect(() => () => controllerRef.current?.abort(), []);
  useEffect(() => {
    if (prompt) setAttempt((previous) => (previous?.prompt === prompt ? previous : undefined));
  }, [prompt]);

  const current = attempt?.prompt === prompt ? attempt : undefined;
  const sending = current?.error === undefined ? current?.label : undefined;
  const draft: Draft = savedDraft.prompt === prompt ? savedDraft : {};
  function updateDraft(changes: Draft) {
    if (sending) return;
    onInteraction();
    setAttempt(undefined);
    updateSavedDraft(() => ({ ...draft, ...changes, prompt }));
  }
  return {
    sending,
    error: prompt ? current?.error : attempt?.error,
    intent: draft.intent,
    setIntent: (intent) => updateDraft({ intent }),
    bid: draft.bid ?? 0,
    setBid: (bid) => updateDraft({ bid }),
    play(action, label) {
      if (sending || !prompt) return;
      onInteraction();
      const newAttempt = { prompt, label };
      setAttempt(newAttempt);
      controllerRef.current?.abort();
      const { signal } = (controllerRef.current = new AbortController());
      const promptId = subscription.updates.at(-1)?.prompt?.id;
      client.play
        .act({ matchId: match.id, promptId, action }, { signal })
        .catch((error: unknown) => {
          setAttempt((previous) => (previous === newAttempt ? { ...newAttempt, error } : previous));
        });
    },
  };
}
