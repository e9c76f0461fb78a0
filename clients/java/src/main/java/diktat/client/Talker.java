package diktat.client;

import diktat.v1.MatchInfo;
import diktat.v1.PlayServiceGrpc;
import diktat.v1.TalkRequest;
import io.grpc.Status;

/** Sends a seat's talk. Drops a message that is rejected, or whose retries risk a timeout. */
final class Talker {
  private final DiktatClient client;
  private Long talkingSinceNanos;

  Talker(DiktatClient client) {
    this.client = client;
  }

  /** Sends a message. A resumed bot receives past events again; the id deduplicates its talk. */
  void sendTalk(Talk talk, String requestId, MatchInfo match) throws InterruptedException {
    if (Watch.isOver(match)) {
      return;
    }
    if (talkingSinceNanos == null) {
      talkingSinceNanos = System.nanoTime();
    }
    var request =
        TalkRequest.newBuilder()
            .setMatchId(match.getId())
            .setRequestId(requestId)
            .setText(talk.text());
    if (!talk.to().isEmpty()) {
      request.setTo(talk.to());
    }
    try {
      client.call(
          PlayServiceGrpc.getTalkMethod(), request.build(), retry -> checkTime(match, retry));
    } catch (DiktatException _) {
      // A rejected message is dropped, and play continues.
    }
  }

  /** Resets the retry deadline, once the bot has processed every event. */
  void resetRetryDeadline() {
    talkingSinceNanos = null;
  }

  private void checkTime(MatchInfo match, boolean retry) {
    long allowed = Durations.of(match.getTimeLimit()).toNanos() / 4;
    if (retry && match.hasTimeLimit() && System.nanoTime() - talkingSinceNanos > allowed) {
      throw DiktatException.from(
          Status.ABORTED.withDescription("no time is left to talk").asException());
    }
  }
}
