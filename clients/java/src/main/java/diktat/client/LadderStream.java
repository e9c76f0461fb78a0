package diktat.client;

import diktat.v1.EnterLadderRequest;
import diktat.v1.EnterLadderResponse;
import diktat.v1.LadderServiceGrpc;
import io.grpc.StatusException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** One entry's EnterLadder stream, which resumes from its newest cursor. */
final class LadderStream {
  private final DiktatClient client;
  private final EnterLadderRequest.Builder request;
  private Long openedAtNanos;

  LadderStream(DiktatClient client, EnterLadderRequest request) {
    this.client = client;
    this.request = request.toBuilder();
    if (request.getRequestId().isEmpty()) {
      this.request.setRequestId(DiktatClient.newToken());
    }
  }

  /** Passes each item to the handler, reconnecting after outages, until the stream ends with OK. */
  void follow(Consumer<EnterLadderResponse> handle) throws InterruptedException {
    var backoff = new Backoff(client.connection());
    while (true) {
      openedAtNanos = null;
      try {
        connect(handle);
        return;
      } catch (DiktatException error) {
        // A stream that breaks as soon as it opens is still the same outage.
        if (openedAtNanos != null
            && System.nanoTime() - openedAtNanos > Watch.STABLE_STREAM_NANOS) {
          backoff = new Backoff(client.connection());
        }
        backoff.waitOrThrow(error);
      }
    }
  }

  private void connect(Consumer<EnterLadderResponse> handle) throws InterruptedException {
    Duration idleTimeout = client.connection().attemptTimeout();
    var call = LadderServiceGrpc.newBlockingV2Stub(client.channel("")).enterLadder(request.build());
    try {
      EnterLadderResponse item;
      while ((item = call.read(idleTimeout.toNanos(), TimeUnit.NANOSECONDS)) != null) {
        if (item.hasEntered()) {
          idleTimeout = Durations.of(item.getEntered().getHeartbeatInterval()).multipliedBy(2);
          openedAtNanos = System.nanoTime();
        }
        if (!item.getCursor().isEmpty()) {
          request.setAfterCursor(item.getCursor());
        }
        handle.accept(item);
      }
    } catch (StatusException error) {
      throw DiktatException.from(error);
    } catch (TimeoutException _) {
      client.connection().drop();
      throw DiktatException.unavailable(
          "no heartbeat for " + idleTimeout.toMillis() / 1000.0 + " s");
    } finally {
      call.cancel("the client has stopped reading", null);
    }
  }
}
