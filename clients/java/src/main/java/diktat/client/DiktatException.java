package diktat.client;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.rpc.ErrorInfo;
import diktat.v1.ErrorReason;
import io.grpc.Status;
import io.grpc.Status.Code;
import io.grpc.protobuf.StatusProto;
import java.security.cert.CertificateException;
import java.util.Map;
import java.util.Set;

/** A call that the server refused, or that never got an answer. */
public final class DiktatException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private static final Set<Code> BROKEN_CONNECTION =
      Set.of(Code.UNAVAILABLE, Code.DEADLINE_EXCEEDED, Code.CANCELLED, Code.UNKNOWN, Code.INTERNAL);

  private final Code code;
  private final ErrorInfo info;

  private DiktatException(Status status, Throwable cause) {
    super(describe(status), cause);
    this.code = status.getCode();
    this.info = findErrorInfo(cause);
  }

  /** Interprets what a generated stub threw. */
  public static DiktatException from(Throwable error) {
    return new DiktatException(Status.fromThrowable(error), error);
  }

  static DiktatException unavailable(String message) {
    return from(Status.UNAVAILABLE.withDescription(message).asException());
  }

  /** The gRPC status. */
  public Code code() {
    return code;
  }

  /** Why the server refused. Unspecified if it never answered, or is newer than this client. */
  public ErrorReason reason() {
    var value = ErrorReason.getDescriptor().findValueByName(info.getReason());
    return value == null ? ErrorReason.ERROR_REASON_UNSPECIFIED : ErrorReason.valueOf(value);
  }

  /** The values that the message mentions, for localization. */
  public Map<String, String> facts() {
    return info.getMetadataMap();
  }

  /** Whether the same call may succeed later. The client has already retried such a call. */
  public boolean isRetryable() {
    return info.getReason().isEmpty()
        ? BROKEN_CONNECTION.contains(code) && !isCertificateError(this)
        : code == Code.UNAVAILABLE || code == Code.RESOURCE_EXHAUSTED;
  }

  private static boolean isCertificateError(Throwable error) {
    return error != null
        && (error instanceof CertificateException || isCertificateError(error.getCause()));
  }

  /** Adds the root cause: gRPC says "io exception" of a bad port and a bad certificate alike. */
  private static String describe(Status status) {
    String text = status.getDescription();
    text = text == null ? status.getCode().name() : text.lines().findFirst().orElse("");
    Throwable root = status.getCause();
    while (root != null && root.getCause() != null) {
      root = root.getCause();
    }
    return root == null ? text : text + ": " + root;
  }

  private static ErrorInfo findErrorInfo(Throwable error) {
    var status = StatusProto.fromThrowable(error);
    if (status != null) {
      for (Any detail : status.getDetailsList()) {
        try {
          ErrorInfo info = detail.unpack(ErrorInfo.class);
          if (info.getDomain().equals("diktat")) {
            return info;
          }
        } catch (InvalidProtocolBufferException _) {
          // The detail is not an ErrorInfo.
        }
      }
    }
    return ErrorInfo.getDefaultInstance();
  }
}
