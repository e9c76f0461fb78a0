import { create, type Message, toBinary } from "@bufbuild/protobuf";
import { Code, createContextKey, type Transport } from "@connectrpc/connect";
import { raceWithSignal } from "./abort.js";
import { Backoff } from "./backoff.js";
import { DiktatError } from "./errors.js";
import { type ClientOptions, DEFAULT_ATTEMPT_TIMEOUT_MS } from "./options.js";

/** The request fields that make a call idempotent. Every mutating call has one. */
const IDEMPOTENCY_FIELDS = ["requestId", "hostToken", "seatToken", "key", "newKey"];

/** A secret fit for a seat's or a host's token. Make one yourself to save it before joining. */
export function newToken(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(24));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Runs before each attempt of a unary call, with its time limit. What it throws is the attempt's. */
export const PRECONDITION = createContextKey<
  ((retry: boolean, attemptTimeoutMs: number) => Promise<void>) | undefined
>(undefined);

/** A seat's calls that take effect in the order in which they were made, awaited or not. */
const ORDERED_METHODS = new Set(["Act", "Talk", "Resign", "ReclaimSeat"]);

/** Adds metadata and typed errors to every call, and retries to the unary ones. */
export function createRetryingTransport(inner: Transport, options: ClientOptions): Transport {
  let previousCalls: Promise<unknown> = Promise.resolve();

  /** Waits for the earlier calls to end, since one that is retried would be overtaken. */
  function runSerially<T>(call: () => Promise<T>, signal: AbortSignal | undefined): Promise<T> {
    const response = previousCalls.then(call);
    previousCalls = response.catch(() => {});
    return raceWithSignal(response, signal);
  }

  return {
    async unary(method, signal, timeoutMs, header, input, context) {
      const request = withIdempotencyKeys(create(method.input, input));
      toBinary(method.input, request); // A value out of range must throw here, and not be retried.
      const headers = addMetadata(new Headers(header), request, options);
      const attemptTimeoutMs = timeoutMs ?? options.attemptTimeoutMs ?? DEFAULT_ATTEMPT_TIMEOUT_MS;
      const call = async () => {
        const backoff = new Backoff(options);
        for (let retry = false; ; retry = true) {
          signal?.throwIfAborted();
          try {
            await context?.get(PRECONDITION)?.(retry, attemptTimeoutMs);
            return await inner.unary(
              method,
              signal,
              attemptTimeoutMs,
              headers,
              request as never,
              context,
            );
          } catch (cause) {
            signal?.throwIfAborted();
            const error = cause instanceof DiktatError ? cause : new DiktatError(cause);
            if (error.code === Code.DeadlineExceeded) options.dropConnection?.();
            await backoff.waitOrThrow(error, signal);
          }
        }
      };
      return ORDERED_METHODS.has(method.name) ? runSerially(call, signal) : call();
    },

    async stream(method, signal, timeoutMs, header, input, context) {
      const requests = input[Symbol.asyncIterator]();
      const first = await requests.next();
      const headers = addMetadata(new Headers(header), first.value, options);
      async function* iterateRequests() {
        for (let next = first; !next.done; next = await requests.next()) yield next.value;
      }
      const throwTypedError = (cause: unknown): never => {
        signal?.throwIfAborted();
        throw new DiktatError(cause);
      };
      const response = await inner
        .stream(method, signal, timeoutMs, headers, iterateRequests(), context)
        .catch(throwTypedError);
      async function* iterateResponses() {
        try {
          yield* response.message;
        } catch (cause) {
          throwTypedError(cause);
        }
      }
      return { ...response, message: iterateResponses() };
    },
  };
}

function withIdempotencyKeys<T extends Message>(request: T): T {
  const empty = IDEMPOTENCY_FIELDS.filter((key) => Reflect.get(request, key) === "");
  return { ...request, ...Object.fromEntries(empty.map((key) => [key, newToken()])) };
}

function addMetadata(
  headers: Headers,
  request: object | undefined,
  options: ClientOptions,
): Headers {
  const matchId: unknown = request && Reflect.get(request, "matchId");
  // An id that cannot go in a header is left for the server to refuse.
  if (typeof matchId === "string" && /^[!-~]{1,128}$/.test(matchId)) {
    headers.set("diktat-match", matchId);
  }
  if (options.token) headers.set("authorization", `Bearer ${options.token}`);
  if (options.apiKey) headers.set("diktat-api-key", options.apiKey);
  if (options.playerKey) headers.set("diktat-player-key", options.playerKey);
  return headers;
}
