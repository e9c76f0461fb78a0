import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

import { Icon } from "../art/Icon";
import { useIdentity } from "../net/identity";
import { getServerInfo } from "../net/server";
import { localStore, sessionStore } from "../net/storage";
import { buildHref } from "../routes";
import { useMessages } from "../messages";
import { useLoaded } from "./tasks";

export function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

interface SelectProps<T> {
  name: string;
  value: T;
  options: (readonly [value: T, label: string])[];
  onChange: (value: T) => void;
  label?: string;
}

export function Select<T extends string | number>({
  name,
  value,
  options,
  onChange,
  label,
}: SelectProps<T>) {
  return (
    <select
      name={name}
      value={value}
      aria-label={label}
      onChange={({ currentTarget }) => {
        const chosen = options[currentTarget.selectedIndex];
        if (chosen) onChange(chosen[0]);
      }}
    >
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}

interface StepperProps {
  label: string;
  value: number;
  max: number;
  onChange: (value: number) => void;
  name?: string;
}

/** An input for an integer from 0 to `max`, with decrement and increment buttons for touch. */
export function Stepper({ label, value, max, onChange, name }: StepperProps) {
  const { table } = useMessages();
  const clamp = (count: number) => Math.max(0, Math.min(max, Math.floor(count) || 0));
  // Keep the typed text while it parses to `value`: rewriting "2." would turn 2.5 into 25.
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    const field = input.current;
    if (!field) return;
    const inputValue = Math.floor(field.valueAsNumber) || 0;
    if (inputValue !== value || field !== document.activeElement) field.value = String(value);
  });
  return (
    <span class={`stepper ${value ? "set" : ""}`}>
      <button
        type="button"
        tabIndex={-1}
        aria-label={table.fewer(label)}
        disabled={value <= 0}
        onClick={() => onChange(value - 1)}
      >
        <Icon name="minus" />
      </button>
      <input
        ref={input}
        type="number"
        name={name}
        inputMode="numeric"
        min={0}
        max={max}
        aria-label={label}
        onBlur={({ currentTarget }) => (currentTarget.value = String(value))}
        onFocus={({ currentTarget }) => currentTarget.select()}
        onInput={({ currentTarget }) => {
          const count = clamp(currentTarget.valueAsNumber);
          const inputValue = currentTarget.valueAsNumber;
          if (inputValue < 0 || inputValue > max) currentTarget.value = String(count);
          onChange(count);
        }}
      />
      <button
        type="button"
        tabIndex={-1}
        aria-label={table.more(label)}
        disabled={value >= max}
        onClick={() => onChange(value + 1)}
      >
        <Icon name="plus" />
      </button>
    </span>
  );
}

/** Returns the props of an input whose value is saved in `store` under `key` on each change. */
function useStoredInput(store: typeof sessionStore, key: string) {
  const [value, setValue] = useState(store.get(key) ?? "");
  const onInput = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    store.set(key, currentTarget.value);
    setValue(currentTarget.value);
  };
  return { name: key, value, onInput };
}

/** Shows the signed-in player's name, or a name input if signed out or `guest` is set. */
export function NameField({ guest }: { guest?: boolean }) {
  const { lobby, players } = useMessages();
  const me = useIdentity();
  const nameInput = useStoredInput(localStore, "name");
  if (me && !guest) {
    return (
      <p class="field playing-as">
        <span>{players.playingAs}</span>
        <a href={buildHref({ page: "me", ladderId: "" })}>
          <Icon name="badge" /> <bdi>{me.name}</bdi>
        </a>
      </p>
    );
  }
  return (
    <Field label={lobby.yourName}>
      <input {...nameInput} maxLength={40} autoComplete="nickname" placeholder={lobby.optional} />
    </Field>
  );
}

/** The API key input, rendered only if the server requires a key. */
export function KeyField({ hint }: { hint?: string }) {
  const { lobby } = useMessages();
  const key = useStoredInput(sessionStore, "key");
  if (!useLoaded("", getServerInfo).value?.apiKeyRequired) return null;
  return (
    <div>
      <Field label={lobby.apiKey}>
        <input {...key} type="password" autoComplete="off" />
      </Field>
      <p class="hint">{hint ?? lobby.apiKeyHint}</p>
    </div>
  );
}
