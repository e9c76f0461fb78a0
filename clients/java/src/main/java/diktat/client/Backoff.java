package diktat.client;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Computes the delays between the attempts of one call, or of one outage. */
final class Backoff {
  private static final long INITIAL_DELAY_MS = 100;
  static final long MAX_DELAY_MS = 2_000;

  private final Connection connection;
  private long delayMs = INITIAL_DELAY_MS;
  private long firstFailureNanos;

  Backoff(Connection connection) {
    this.connection = connection;
  }

  /**
   * Sleeps before the next attempt, or throws the error if it is not retryable or the retry timeout
   * has elapsed.
   */
  void waitOrThrow(DiktatException error) throws InterruptedException {
    if (delayMs == INITIAL_DELAY_MS) {
      firstFailureNanos = System.nanoTime();
    }
    Duration elapsed = Duration.ofNanos(System.nanoTime() - firstFailureNanos);
    if (!error.isRetryable()
        || connection.channel().isShutdown()
        || elapsed.compareTo(connection.retryTimeout()) >= 0) {
      throw error;
    }
    connection.onRetry().accept(error);
    // gRPC's default reconnection backoff would grow to minutes.
    connection.channel().resetConnectBackoff();
    sleepWithJitter(delayMs);
    delayMs = Math.min(2 * delayMs, MAX_DELAY_MS);
  }

  /** Sleeps for 50% to 100% of the delay, so that clients do not retry simultaneously. */
  static void sleepWithJitter(long ms) throws InterruptedException {
    Thread.sleep(ThreadLocalRandom.current().nextLong(ms / 2, ms));
  }
}
