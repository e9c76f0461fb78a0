package diktat.client;

import diktat.v1.ErrorReason;
import diktat.v1.JoinQueueRequest;
import diktat.v1.LobbyServiceGrpc;
import diktat.v1.Ticket;
import java.util.Set;

/** Joins the queue and runs one bot until the end of its match. */
final class QueueRun {
  private static final Set<ErrorReason> QUEUE_SEAT_LOST_REASONS =
      Set.of(
          ErrorReason.ERROR_REASON_TOKEN_INVALID,
          ErrorReason.ERROR_REASON_TOKEN_IN_USE,
          ErrorReason.ERROR_REASON_MATCH_NOT_FOUND);
  private static final int MAX_REJOINS = 5;
  private static final long REJOIN_DELAY_MS = 500;

  private QueueRun() {}

  static Ticket play(DiktatClient client, JoinQueueRequest request, Bot bot)
      throws InterruptedException {
    var join = request.toBuilder();
    for (int rejoinCount = 0; ; rejoinCount++) {
      QueuedSeat seat = null;
      try {
        Ticket ticket =
            client.call(LobbyServiceGrpc.getJoinQueueMethod(), join.build()).getTicket();
        seat = new QueuedSeat(client.withToken(ticket.getSeatToken()), ticket.getMatch().getId());
        seat.setWaiting(true);
        return ticket.toBuilder().setMatch(BotRun.play(seat, bot)).build();
      } catch (DiktatException error) {
        boolean mayRejoin = seat == null || seat.mayRejoin();
        if (!mayRejoin
            || !QUEUE_SEAT_LOST_REASONS.contains(error.reason())
            || rejoinCount == MAX_REJOINS) {
          throw error;
        }
      } finally {
        if (seat != null) {
          seat.close();
        }
      }
      join.clearSeatToken();
      Backoff.sleepWithJitter(REJOIN_DELAY_MS);
    }
  }
}
