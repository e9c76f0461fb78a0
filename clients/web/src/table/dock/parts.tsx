import type { Timestamp } from "@bufbuild/protobuf/wkt";
import type { ComponentChildren } from "preact";

import { Icon, type IconName } from "../../art/Icon";
import { Countdown } from "../../ui/Countdown";
import { useMessages } from "../../messages";

export interface Clock {
  until: Timestamp;
  skewMs: number;
}

export function TimeLeft({ clock }: { clock: Clock | undefined }) {
  const { table } = useMessages();
  if (!clock) return null;
  return (
    <span class="time-left" title={table.timeLeft}>
      <Icon name="clock" />
      <span class="unseen">{table.timeLeft}</span>
      <Countdown {...clock} />
    </span>
  );
}

interface OptionProps {
  icon: IconName;
  title: string;
  /** The action's name, if a click plays it immediately. */
  move?: string;
  /** The manoeuvre's name, if a click only starts its draft. */
  begins?: string;
  /** Undefined disables the option. */
  onPick: (() => void) | undefined;
  style?: string;
  children?: ComponentChildren;
}

/** A button for one answer to a prompt, with its description. */
export function Option({ icon, title, move, begins, onPick, style = "", children }: OptionProps) {
  return (
    <button
      class={`option ${style}`}
      data-move={move}
      data-begins={begins}
      disabled={!onPick}
      onClick={onPick}
    >
      <Icon name={icon} />
      <strong>{title}</strong>
      {children}
    </button>
  );
}
