import { newToken } from "@diktat/client";
import { useEffect, useState } from "preact/hooks";

import { Select } from "../ui/fields";
import { ErrorMessage } from "../ui/Page";
import type { MatchSession } from "../matchSession";
import { useMessages } from "../messages";
import { useGame } from "./game";
import { buildSeatKey, useSessionState } from "./sessionState";
import { useSlow } from "./slow";

const MAX_MESSAGE_LENGTH = 500;

interface Message {
  requestId: string;
  text: string;
  to: string;
}

/** Replaces or removes the characters that the server rejects in a chat message. */
const sanitizeLine = (text: string) =>
  text
    .replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ")
    .replace(/[\p{Cs}\u202a-\u202e\u2066-\u2069]/gu, "")
    .trim();

/** Sends messages in order, storing each until acknowledged. A failed message blocks the rest. */
function useOutbox({ client, match, credential }: MatchSession) {
  const matchId = match.id;
  const [messages, updateMessages] = useSessionState<Message[]>(
    buildSeatKey("outbox", matchId, credential?.seat),
    () => [],
  );
  const [error, setError] = useState<unknown>();
  const { requestId, text, to } = messages[0] ?? {};
  const isBlocked = error !== undefined;
  useEffect(() => {
    if (!requestId || isBlocked) return;
    const controller = new AbortController();
    client.play
      .talk({ matchId, requestId, text, to: to || undefined }, { signal: controller.signal })
      .then(
        () =>
          updateMessages((current) => current.filter((message) => message.requestId !== requestId)),
        (failure: unknown) => {
          if (!controller.signal.aborted) setError(failure);
        },
      );
    return () => controller.abort();
  }, [client, matchId, requestId, text, to, isBlocked, updateMessages]);
  return {
    messages,
    error,
    add: (message: Message) => updateMessages((current) => [...current, message]),
    retry: () => setError(undefined),
    discard: () => {
      updateMessages((current) => current.slice(1));
      setError(undefined);
    },
  };
}

/** The chat form. When not `open`, it is rendered only while it has unsent text. */
export function Talk({ session, open }: { session: MatchSession; open: boolean }) {
  const { table } = useMessages();
  const { match, view, me, names } = useGame();
  const [{ text, to }, updateDraft] = useSessionState(buildSeatKey("talk", match.id, me), () => ({
    text: "",
    to: "",
  }));
  const outbox = useOutbox(session);
  const slow = useSlow(outbox.messages[0]?.requestId);
  const failed = outbox.error !== undefined;
  const others = view.players.filter(({ seat }) => seat !== me);
  const formatRecipient = (seat: string) =>
    seat ? table.whisperTo(names.seat(seat)) : table.everyone;
  if (!open && !text && !outbox.messages.length) return null;
  return (
    <form
      class="talk"
      onSubmit={(event) => {
        event.preventDefault();
        if (!open || !sanitizeLine(text)) return;
        outbox.add({ requestId: newToken(), text: sanitizeLine(text), to });
        updateDraft((current) => ({ ...current, text: "" }));
      }}
    >
      {(slow || failed) && (
        <div class="outbox" role="status">
          <strong>{failed ? table.notSent : table.sending}</strong>
          {outbox.messages.map((message) => (
            <p key={message.requestId}>
              <span class="hint">{formatRecipient(message.to)}</span> <bdi>{message.text}</bdi>
            </p>
          ))}
          <ErrorMessage error={outbox.error} names={names} />
          {failed && (
            <div class="buttons">
              <button type="button" class="small" onClick={outbox.retry}>
                {table.tryAgain}
              </button>
              <button type="button" class="small" onClick={outbox.discard}>
                {table.discardLine}
              </button>
            </div>
          )}
        </div>
      )}
      {!open && <p class="hint">{table.talkClosed}</p>}
      <Select
        name="to"
        label={table.sayTo}
        value={to}
        options={["", ...others.map(({ seat }) => seat)].map((seat) => [
          seat,
          formatRecipient(seat),
        ])}
        onChange={(seat) => updateDraft((current) => ({ ...current, to: seat }))}
      />
      <input
        name="talk"
        value={text}
        maxLength={MAX_MESSAGE_LENGTH}
        autoComplete="off"
        enterKeyHint="send"
        aria-label={table.say}
        placeholder={table.say}
        onInput={({ currentTarget: { value } }) =>
          updateDraft((current) => ({ ...current, text: value }))
        }
      />
      {/* The field keeps the focus, so a phone's keyboard stays up and nothing moves. */}
      <button disabled={!open} onMouseDown={(event) => event.preventDefault()}>
        {table.send}
      </button>
    </form>
  );
}
