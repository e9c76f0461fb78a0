package diktat.client;

import io.grpc.ManagedChannel;
import java.time.Duration;
import java.util.Set;
import java.util.function.Consumer;

/** The channel, retry settings and queued seats that the clients of one connection share. */
record Connection(
    ManagedChannel channel,
    Duration attemptTimeout,
    Duration retryTimeout,
    Consumer<DiktatException> onRetry,
    Set<QueuedSeat> queued) {

  /** Discards a connection that may be dead, since a stream reopened on it would hang too. */
  void drop() {
    channel.enterIdle();
  }
}
