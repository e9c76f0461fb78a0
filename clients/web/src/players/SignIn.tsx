/** The registration and sign-in forms. */

import { useState } from "preact/hooks";

import { isWellFormedKey, registerPlayer, signIn } from "../net/account";
import { getServerInfo } from "../net/server";
import { localStore } from "../net/storage";
import { useSessionState } from "../table/sessionState";
import { Field, KeyField } from "../ui/fields";
import { ErrorMessage } from "../ui/Page";
import { useLoaded, useTask } from "../ui/tasks";
import { useMessages } from "../messages";

function ValidationError({ text }: { text: string }) {
  return (
    <p class="problem" role="alert">
      {text}
    </p>
  );
}

export function Register({ onDone }: { onDone: () => void }) {
  const { lobby, players } = useMessages();
  const task = useTask();
  const [name, updateName] = useSessionState("new-name", () => localStore.get("name") ?? "");
  const [blank, setBlank] = useState(false);
  if (useLoaded("", getServerInfo).value?.registrationClosed)
    return <p class="notice">{players.closed}</p>;
  return (
    <form
      class="column register"
      aria-busy={task.busy}
      onSubmit={(event) => {
        event.preventDefault();
        setBlank(!name.trim());
        if (name.trim()) task.run(() => registerPlayer(name.trim()).then(onDone));
      }}
    >
      <p>{players.why}</p>
      <div class="field-row">
        <Field label={lobby.yourName}>
          <input
            name="new-name"
            value={name}
            maxLength={40}
            autoComplete="nickname"
            aria-invalid={blank}
            onInput={({ currentTarget: { value } }) => updateName(() => value)}
          />
        </Field>
        <button class="primary">{players.register}</button>
      </div>
      <KeyField hint={players.apiKeyHint} />
      {blank ? <ValidationError text={players.needName} /> : <ErrorMessage error={task.error} />}
    </form>
  );
}

export function SignIn({ onDone }: { onDone: () => void }) {
  const { players } = useMessages();
  const task = useTask();
  const [keyInput, setKeyInput] = useState("");
  const [malformed, setMalformed] = useState(false);
  return (
    <form
      class="column sign-in"
      aria-busy={task.busy}
      onSubmit={(event) => {
        event.preventDefault();
        const key = keyInput.replace(/\s/g, "");
        setMalformed(!isWellFormedKey(key));
        if (isWellFormedKey(key)) task.run(() => signIn(key).then(onDone));
      }}
    >
      <h2>{players.haveKey}</h2>
      <div class="field-row">
        <Field label={players.yourKey}>
          <input
            name="my-key"
            type="password"
            value={keyInput}
            autoComplete="current-password"
            aria-invalid={malformed}
            onInput={({ currentTarget }) => setKeyInput(currentTarget.value)}
          />
        </Field>
        <button>{players.signIn}</button>
      </div>
      {malformed ? <ValidationError text={players.notAKey} /> : <ErrorMessage error={task.error} />}
    </form>
  );
}
