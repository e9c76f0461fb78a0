package diktat.client;

import diktat.v1.LeaveMatchRequest;
import diktat.v1.LobbyServiceGrpc;
import diktat.v1.MatchInfo;
import diktat.v1.MatchState;
import io.grpc.Deadline;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** A bot's seat, which is freed if the bot stops while it waits in the queue. */
final class QueuedSeat implements AutoCloseable {
  /** The LeaveMatch timeout. The server soon frees a disconnected player's seat anyway. */
  private static final Duration LEAVE_TIMEOUT = Duration.ofSeconds(2);

  private static final Set<QueuedSeat> ALL_WAITING_SEATS = ConcurrentHashMap.newKeySet();

  static {
    Runnable onShutdown = () -> leaveAll(ALL_WAITING_SEATS);
    try {
      Runtime.getRuntime().addShutdownHook(new Thread(onShutdown, "diktat-leave-queue"));
    } catch (IllegalStateException _) {
      // The JVM is already shutting down, so the server's timeout frees the seat.
    }
  }

  private final DiktatClient client;
  private final String matchId;
  private boolean waiting;
  private volatile boolean left;

  QueuedSeat(DiktatClient client, String matchId) {
    this.client = client;
    this.matchId = matchId;
  }

  /** Frees all the seats, under one shared deadline. */
  static void leaveAll(Collection<QueuedSeat> seats) {
    var deadline = Deadline.after(LEAVE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    var leaving = List.copyOf(seats);
    leaving.forEach(seat -> seat.left = true);
    leaving.forEach(seat -> seat.leave(deadline));
  }

  DiktatClient client() {
    return client;
  }

  String matchId() {
    return matchId;
  }

  /** Returns whether the match has not started and this process has not freed the seat. */
  boolean mayRejoin() {
    return waiting && !left;
  }

  void updateFromMatch(MatchInfo match) {
    // House bots also fill the lobby of a rematch, but that is unlisted.
    boolean inLobby = match.getState() == MatchState.MATCH_STATE_LOBBY;
    setWaiting(inLobby && match.hasFillTime() && !match.getUnlisted());
  }

  void setWaiting(boolean waiting) {
    this.waiting = waiting;
    for (var seats : List.of(ALL_WAITING_SEATS, client.connection().queued())) {
      if (waiting) {
        seats.add(this);
      } else {
        seats.remove(this);
      }
    }
  }

  @Override
  public void close() {
    if (waiting) {
      leaveAll(List.of(this));
    }
    setWaiting(false);
  }

  private void leave(Deadline deadline) {
    var lobby = LobbyServiceGrpc.newBlockingStub(client.channel(matchId)).withDeadline(deadline);
    boolean interrupted = Thread.interrupted();
    try {
      lobby.leaveMatch(LeaveMatchRequest.newBuilder().setMatchId(matchId).build());
    } catch (StatusRuntimeException _) {
      // The seat is already free, or the server is unreachable and frees it on timeout.
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
