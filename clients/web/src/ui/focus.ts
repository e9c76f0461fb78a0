/** Selectors of the elements that receive a lost focus, in order of priority. */
const FALLBACK_SELECTORS = ["dialog[open] .sheet", ".question h2", "main h1"];

/** When the focused control is removed or disabled, gives the focus to the page's heading. */
export function installFocusRecovery(): void {
  let lastFocused: Element | undefined;
  function restoreFocus() {
    if (!lastFocused || (lastFocused.isConnected && !lastFocused.matches(":disabled"))) return;
    if (document.activeElement !== document.body && document.activeElement !== lastFocused) return;
    // A disabled control outside the dock keeps its position in the tab order.
    if (lastFocused.isConnected && !lastFocused.closest(".dock")) return;
    const [fallback] = FALLBACK_SELECTORS.flatMap(
      (selector) => document.querySelector<HTMLElement>(selector) ?? [],
    );
    if (!fallback) return;
    if (!fallback.hasAttribute("tabindex")) fallback.tabIndex = -1;
    fallback.focus({ preventScroll: true });
  }
  addEventListener("focusin", ({ target }) => {
    if (target instanceof Element) lastFocused = target;
  });
  // Defer until rendering ends, so that a dialog can first restore the focus to its opener.
  new MutationObserver(() => setTimeout(restoreFocus)).observe(document.body, {
    subtree: true,
    childList: true,
    attributeFilter: ["disabled"],
  });
}
