/**
 * Decides whether this tab may keep a stream open.
 *
 * A browser allows six HTTP/1.1 connections per server across all tabs, and each stream occupies
 * one. Only the most recently used visible tabs hold a lease, which leaves connections for unary
 * calls.
 */

const MAX_STREAMS = 4;

interface LeaseMessage {
  tab: number;
  claims: boolean;
}

export class StreamLease extends EventTarget {
  readonly #tabId = Math.random();
  readonly #channel = new BroadcastChannel("diktat.lines");
  /** The ids of the tabs that claimed a lease after this one. */
  readonly #newerTabs = new Set<number>();
  readonly #alwaysHeld: boolean;
  #claimed = false;

  /**
   * Dispatches `change` when `isHeld` may have changed. `signal` releases the lease permanently.
   */
  constructor(signal: AbortSignal, alwaysHeld = false) {
    super();
    this.#alwaysHeld = alwaysHeld;
    this.#channel.onmessage = ({ data }: MessageEvent<LeaseMessage>) => {
      if (data.claims) this.#newerTabs.add(data.tab);
      else this.#newerTabs.delete(data.tab);
      this.dispatchEvent(new Event("change"));
    };
    const syncWithVisibility = () => this.#setClaimed(!document.hidden);
    const handleActivity = () => {
      if (this.#newerTabs.size) syncWithVisibility();
    };
    document.addEventListener("visibilitychange", syncWithVisibility, { signal });
    addEventListener("pageshow", syncWithVisibility, { signal });
    addEventListener("pagehide", () => this.#setClaimed(false), { signal });
    for (const type of ["focus", "pointerdown", "keydown"])
      addEventListener(type, handleActivity, { signal });
    signal.addEventListener("abort", () => {
      this.#setClaimed(false);
      this.#channel.close();
    });
    syncWithVisibility();
  }

  get isHeld(): boolean {
    return this.#alwaysHeld || (this.#claimed && this.#newerTabs.size < MAX_STREAMS);
  }

  #setClaimed(claims: boolean): void {
    this.#claimed = claims;
    this.#newerTabs.clear();
    this.#channel.postMessage({ tab: this.#tabId, claims } satisfies LeaseMessage);
    this.dispatchEvent(new Event("change"));
  }
}
