package diktat.client;

import diktat.v1.MatchInfo;
import diktat.v1.MatchState;
import diktat.v1.PlayServiceGrpc;
import diktat.v1.StreamItem;
import diktat.v1.WatchRequest;
import diktat.v1.WatchResponse;
import io.grpc.Channel;
import io.grpc.StatusException;
import io.grpc.stub.BlockingClientCall;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * A viewer's stream, which outlives disconnects and restarts: each update comes once, in order.
 *
 * <p>Each connection starts with an Opened item. A watch is for one thread. If the server is
 * restored from a backup, it throws CURSOR_AHEAD: forget what it said, and make a new one.
 */
public final class Watch implements AutoCloseable {
  static final long STABLE_STREAM_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Connection connection;
  private final Channel channel;
  private final WatchRequest.Builder request;
  private final Queue<StreamItem> unread = new ArrayDeque<>();
  private BlockingClientCall<?, WatchResponse> call;
  private Backoff backoff;
  private Duration idleTimeout;
  private Long openedAtNanos;
  private int newestCursor;
  private MatchInfo match = MatchInfo.getDefaultInstance();
  private boolean closed;

  Watch(Connection connection, Channel channel, WatchRequest request) {
    this.connection = connection;
    this.channel = channel;
    this.request = request.toBuilder();
    this.backoff = new Backoff(connection);
  }

  /**
   * Waits for the next item, or returns null once the match is over or the watch is closed.
   *
   * @throws DiktatException if the server refuses, or is unreachable for longer than {@code
   *     patience}
   */
  public StreamItem next() throws InterruptedException {
    return next(Long.MAX_VALUE);
  }

  /** Returns an empty item if the stream has none in this time. */
  StreamItem next(long waitNanos) throws InterruptedException {
    while (unread.isEmpty()) {
      if (closed) {
        return null;
      }
      try {
        read(waitNanos);
      } catch (DiktatException error) {
        cancelCall();
        // A stream that breaks as soon as it opens is still the same outage.
        if (openedAtNanos != null && System.nanoTime() - openedAtNanos > STABLE_STREAM_NANOS) {
          backoff = new Backoff(connection);
        }
        openedAtNanos = null;
        backoff.waitOrThrow(error);
      }
    }
    StreamItem item = unread.remove();
    if (item.hasUpdate()) {
      request.setAfterCursor(item.getUpdate().getCursor()).setAfterTag(item.getUpdate().getTag());
      backoff = new Backoff(connection);
    } else if (item.hasOpened()) {
      match = item.getOpened().getMatch();
    } else if (item.hasMatch()) {
      match = item.getMatch();
    }
    return item;
  }

  /** The cursor of the last update delivered. */
  public int cursor() {
    return request.getAfterCursor();
  }

  /** Whether no later update is known to exist. Until then, prompts are history. */
  public boolean isCaughtUp() {
    return cursor() >= newestCursor;
  }

  /** The latest match information received. */
  public MatchInfo match() {
    return match;
  }

  @Override
  public void close() {
    closed = true;
    unread.clear();
    cancelCall();
  }

  static boolean isOver(MatchInfo match) {
    return match.getState() == MatchState.MATCH_STATE_FINISHED
        || match.getState() == MatchState.MATCH_STATE_ABORTED;
  }

  /** Opens the stream once, with no retry, to learn whether the server takes its cursor and tag. */
  void validateCursor() throws InterruptedException {
    read(Long.MAX_VALUE);
  }

  private void read(long waitNanos) throws InterruptedException {
    if (call == null) {
      call = PlayServiceGrpc.newBlockingV2Stub(channel).watch(request.build());
      idleTimeout = connection.attemptTimeout();
    }
    try {
      WatchResponse response =
          call.read(Math.min(waitNanos, idleTimeout.toNanos()), TimeUnit.NANOSECONDS);
      if (response != null) {
        response.getItemsList().forEach(this::receive);
      } else if (isOver(match)) {
        close();
      } else {
        throw DiktatException.unavailable("the stream ended before the match");
      }
    } catch (StatusException error) {
      throw DiktatException.from(error);
    } catch (TimeoutException _) {
      if (waitNanos < idleTimeout.toNanos()) {
        unread.add(StreamItem.getDefaultInstance());
        return;
      }
      connection.drop();
      throw DiktatException.unavailable(
          "no heartbeat for " + idleTimeout.toMillis() / 1000.0 + " s");
    }
  }

  private void receive(StreamItem item) {
    unread.add(item);
    newestCursor = Math.max(newestCursor, item.getUpdate().getCursor());
    if (item.hasOpened()) {
      newestCursor = item.getOpened().getLatestCursor();
      idleTimeout = Durations.of(item.getOpened().getHeartbeatInterval()).multipliedBy(2);
      openedAtNanos = System.nanoTime();
    }
  }

  private void cancelCall() {
    if (call != null) {
      call.cancel("the client has stopped reading", null);
      call = null;
    }
  }
}
