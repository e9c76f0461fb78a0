import type { ComponentChildren } from "preact";

import { Dialog } from "../ui/Dialog";
import { useMessages } from "../messages";

interface Props {
  title: string;
  text: string;
  confirm: string;
  onConfirm: () => void;
  onClose: () => void;
  children?: ComponentChildren;
}

/** A confirmation dialog for an irreversible action. */
export function Confirm({ title, text, confirm, onConfirm, onClose, children }: Props) {
  const { lobby } = useMessages();
  return (
    <Dialog title={title} onClose={onClose}>
      <p>{text}</p>
      {children}
      <div class="buttons">
        <button onClick={onClose}>{lobby.notNow}</button>
        <button
          class="danger"
          onClick={({ detail }) => {
            if (detail > 1) return; // The second click of the double click that opened this.
            onClose();
            onConfirm();
          }}
        >
          {confirm}
        </button>
      </div>
    </Dialog>
  );
}
