import { useRef, useState } from "preact/hooks";

import { Icon } from "../art/Icon";
import { useMessages } from "../messages";
import { Field } from "./fields";

interface Props {
  label: string;
  name: string;
  /** Undefined while it is loading. */
  value: string | undefined;
}

export function CopyField({ label, name, value }: Props) {
  const { lobby } = useMessages();
  const input = useRef<HTMLInputElement>(null);
  const [lastCopied, setLastCopied] = useState<string>();
  const copied = !!value && lastCopied === value;

  async function copyValue() {
    input.current?.select();
    try {
      await navigator.clipboard.writeText(value ?? "");
      setLastCopied(value);
    } catch {
      // The clipboard API is unavailable over plain HTTP, where `execCommand` still works.
      // eslint-disable-next-line @typescript-eslint/no-deprecated
      if (document.execCommand("copy")) setLastCopied(value);
    }
  }

  return (
    <div class="field-row">
      <Field label={label}>
        <input
          ref={input}
          name={name}
          readOnly
          value={value ?? ""}
          onFocus={({ currentTarget }) => currentTarget.select()}
        />
      </Field>
      <button disabled={!value} onClick={() => void copyValue()}>
        {copied && <Icon name="check" />}
        {copied ? lobby.copied : lobby.copy}
      </button>
    </div>
  );
}
