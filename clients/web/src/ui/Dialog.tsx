import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

import { Icon } from "../art/Icon";
import { useMessages } from "../messages";

interface Props {
  title: ComponentChildren;
  onClose: () => void;
  children: ComponentChildren;
}

/** A modal dialog, open while it is mounted. */
export function Dialog({ title, onClose, children }: Props) {
  const { lobby } = useMessages();
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const pressedOutside = useRef(false);
  useLayoutEffect(() => {
    const opener = document.activeElement;
    const element = dialog.current;
    element?.showModal();
    return () => {
      // A dialog that is unmounted while open does not restore the focus by itself.
      queueMicrotask(() => {
        if (opener instanceof HTMLElement && document.activeElement === document.body)
          opener.focus();
      });
    };
  }, []);
  return (
    <dialog
      ref={dialog}
      aria-labelledby={heading}
      onClose={onClose}
      onPointerDown={({ target }) => (pressedOutside.current = target === dialog.current)}
      // Close on `click`: closing on `pointerdown` would send the click to the element underneath.
      onClick={({ target }) => {
        if (target === dialog.current && pressedOutside.current) onClose();
      }}
    >
      <div class="sheet-head">
        <h2 id={heading}>{title}</h2>
        <button class="round" aria-label={lobby.close} onClick={onClose}>
          <Icon name="close" />
        </button>
      </div>
      <div class="sheet" tabIndex={0}>
        {children}
      </div>
    </dialog>
  );
}
