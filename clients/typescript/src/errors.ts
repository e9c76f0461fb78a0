import { Code, ConnectError } from "@connectrpc/connect";
import { ErrorReason, RefusalSchema } from "./gen/index.js";

/** Status codes that are not retryable even when the server gives no reason. */
const NON_RETRYABLE_CODES = new Set([
  Code.Unimplemented,
  Code.Unauthenticated,
  Code.PermissionDenied,
  Code.NotFound,
  Code.ResourceExhausted,
]);
const CERTIFICATE_ERROR_PATTERN = /\bcertificate\b/i;

/** A call that the server refused, or that never got an answer. */
export class DiktatError extends Error {
  override readonly name = "DiktatError";
  /** The gRPC status. */
  readonly code: Code;
  /** Why the server refused. UNSPECIFIED if it never answered. A newer server may add reasons. */
  readonly reason: ErrorReason;
  /** The values that the message mentions, for localization. */
  readonly facts: Readonly<Record<string, string>>;
  /** Whether the same call may succeed later. The client has already retried such a call. */
  readonly retryable: boolean;

  /** Interprets whatever a Connect transport threw. */
  constructor(cause: unknown) {
    const error = ConnectError.from(cause);
    super(error.rawMessage, { cause });
    const [refusal] = error.findDetails(RefusalSchema);
    this.code = error.code;
    this.reason = refusal?.reason ?? ErrorReason.UNSPECIFIED;
    this.facts = refusal?.facts ?? {};
    // Transports report a broken connection under many codes, so the list is of the exceptions.
    this.retryable =
      refusal?.retryable ??
      !(NON_RETRYABLE_CODES.has(error.code) || CERTIFICATE_ERROR_PATTERN.test(error.rawMessage));
  }
}

export function hasErrorReason(error: unknown, ...reasons: ErrorReason[]): boolean {
  return error instanceof DiktatError && reasons.includes(error.reason);
}
