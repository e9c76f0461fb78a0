/**
 * Prevents a click from playing an action that the player has had no time to read.
 *
 * A control with `data-move` plays an action. When one appears, moves or changes its text, it is
 * held briefly: it has `data-held`, and a click that began before the hold ended is ignored. If the
 * player's own input caused the change, only the controls under the pointer are held.
 */

import type { RefObject } from "preact";
import { useLayoutEffect } from "preact/hooks";

/**
 * The default hold: longer than a double tap, shorter than reading time. `data-hold` overrides it.
 */
const HOLD_MS = 400;
/** A change that is rendered within this time after an input is attributed to that input. */
const INPUT_EFFECT_WINDOW_MS = 50;
/** How far the second press of a double tap may be from the first. */
const TAP_TOLERANCE_PIXELS = 16;
const MOVE_THRESHOLD_PIXELS = 4;

interface ControlSnapshot {
  text: string;
  x: number;
  y: number;
}

/** Returns the text and position of a visible `control`. The position ignores scrolling. */
function takeSnapshot(control: HTMLElement): ControlSnapshot | undefined {
  const dialog = document.querySelector("dialog[open]");
  if (!control.offsetParent || (dialog && !dialog.contains(control))) return undefined;
  const text = `${control.ariaLabel ?? ""} ${control.textContent}`;
  let [x, y] = [0, 0];
  for (
    let ancestor: Element | null = control;
    ancestor instanceof HTMLElement;
    ancestor = ancestor.offsetParent
  ) {
    x += ancestor.offsetLeft;
    y += ancestor.offsetTop;
  }
  return { text, x, y };
}

const isUnchanged = (previous: ControlSnapshot | undefined, current: ControlSnapshot) =>
  previous?.text === current.text &&
  Math.hypot(previous.x - current.x, previous.y - current.y) < MOVE_THRESHOLD_PIXELS;

function isUnderPointer(control: HTMLElement, { clientX, clientY }: MouseEvent): boolean {
  const { left, right, top, bottom } = control.getBoundingClientRect();
  return (
    Math.max(left - clientX, clientX - right, top - clientY, clientY - bottom) <
    TAP_TOLERANCE_PIXELS
  );
}

function installClickGuard(root: HTMLElement, signal: AbortSignal): void {
  const snapshots = new WeakMap<HTMLElement, ControlSnapshot | undefined>();
  const holds = new WeakMap<HTMLElement, { until: number; timer: number }>();
  let pressedAt = 0;
  let input: { time: number; pointer?: MouseEvent } = { time: -Infinity };

  function holdControl(control: HTMLElement) {
    const durationMs = Number(control.dataset.hold ?? HOLD_MS);
    clearTimeout(holds.get(control)?.timer);
    const setHeld = (held: boolean) => {
      control.toggleAttribute("data-held", held);
      control.ariaDisabled = held ? "true" : null;
    };
    setHeld(true);
    const held = {
      until: Infinity,
      timer: window.setTimeout(() => {
        held.until = performance.now();
        setHeld(false);
      }, durationMs),
    };
    holds.set(control, held);
  }

  function scanControls(scrolled = false) {
    const { time: inputTime, pointer } = input;
    const isCausedByInput = performance.now() - inputTime < INPUT_EFFECT_WINDOW_MS;
    for (const control of root.querySelectorAll<HTMLElement>("[data-move]")) {
      const current = takeSnapshot(control);
      if (current && isUnchanged(snapshots.get(control), current)) continue;
      snapshots.set(control, current);
      if (!current || scrolled) continue;
      if (
        !isCausedByInput ||
        "hold" in control.dataset ||
        (pointer && isUnderPointer(control, pointer))
      )
        holdControl(control);
    }
  }

  function handleClick(event: MouseEvent) {
    const byPointer = event.detail > 0;
    const { target } = event;
    const control = target instanceof Element && target.closest<HTMLElement>("[data-move]");
    const startTime = byPointer ? pressedAt : performance.now();
    // The second click of a slow double click would answer the next question, unread.
    if (control && (startTime < (holds.get(control)?.until ?? 0) || event.detail > 1)) {
      event.stopPropagation();
      event.preventDefault();
      if (event.detail < 2) control.animate({ opacity: [0.4, 1] }, HOLD_MS);
    } else {
      input = { time: performance.now(), pointer: byPointer ? event : undefined };
    }
  }

  const options = { capture: true, signal };
  root.addEventListener("pointerdown", () => (pressedAt = performance.now()), options);
  root.addEventListener("click", handleClick, options);
  root.addEventListener("input", () => (input = { time: performance.now() }), options);
  root.addEventListener("scroll", () => scanControls(true), options); // Scrolling moves sticky elements.
  addEventListener("resize", () => scanControls(), { signal });
  document.fonts.addEventListener("loadingdone", () => scanControls(), { signal });
  const observer = new MutationObserver(() => scanControls());
  observer.observe(root, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ["class", "open", "aria-label"],
  });
  signal.addEventListener("abort", () => observer.disconnect());
  scanControls();
}

export function useClickGuard(root: RefObject<HTMLElement | null>): void {
  useLayoutEffect(() => {
    const controller = new AbortController();
    if (root.current) installClickGuard(root.current, controller.signal);
    return () => controller.abort();
  }, [root]);
}
