package diktat.client;

import diktat.v1.EnterLadderRequest;
import diktat.v1.EnterLadderResponse;
import diktat.v1.ErrorReason;
import diktat.v1.GetResultRequest;
import diktat.v1.LadderServiceGrpc;
import diktat.v1.LeaveLadderRequest;
import diktat.v1.MatchResult;
import diktat.v1.PlayerServiceGrpc;
import diktat.v1.SeatResult;
import diktat.v1.Ticket;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** One entry to a ladder, which plays once. See {@link DiktatClient#ladder}. */
public final class LadderRun {
  private final DiktatClient client;
  private final EnterLadderRequest request;
  private final Function<Ticket, Bot> newBot;
  private final Set<String> seenMatchIds = new HashSet<>();
  private final ExecutorService matches = Executors.newCachedThreadPool();

  /** Runs the stream, and any LeaveLadder, which must not outlive it. */
  private final ExecutorService entry = Executors.newCachedThreadPool();

  private final AtomicBoolean started = new AtomicBoolean();
  private final AtomicReference<Throwable> failure = new AtomicReference<>();
  private final CountDownLatch streamEnded = new CountDownLatch(1);
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private BiConsumer<MatchResult, SeatResult> onResult = (_, _) -> {};
  private volatile boolean entered;
  private volatile boolean stopping;

  LadderRun(DiktatClient client, EnterLadderRequest request, Function<Ticket, Bot> newBot) {
    this.client = client;
    this.request = request;
    this.newBot = newBot;
  }

  /** Sets the callback for each match's result and the bot's own. Calls are serialized. */
  public LadderRun onResult(BiConsumer<MatchResult, SeatResult> onResult) {
    this.onResult = onResult;
    return this;
  }

  /** Makes Ctrl-C and SIGTERM call {@link #stop}, and the JVM wait for the running matches. */
  public LadderRun stopOnShutdown() {
    Runnable finish =
        () -> {
          stop();
          if (started.get()) {
            ended.join();
          }
        };
    Runtime.getRuntime().addShutdownHook(new Thread(finish, "diktat-leave-ladder"));
    return this;
  }

  /**
   * Plays until {@link #stop}, the request's most matches or the ladder's end. If it is
   * interrupted, it ends at once and leaves the running matches to the clock.
   *
   * <p>Once it has entered, and until it is stopped, it waits out an outage of any length. If a bot
   * fails, or the server says DROPPED_OUT, it finishes its other matches and then throws that. It
   * throws REPLACED at once, since the program that replaced it now plays them.
   */
  public void play() throws InterruptedException {
    if (started.getAndSet(true)) {
      throw new IllegalStateException("play() must be called only once per LadderRun");
    }
    try {
      if (!stopping) {
        entry.execute(this::follow);
        streamEnded.await();
      }
      entry.shutdownNow();
      matches.shutdown();
      matches.awaitTermination(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
    } finally {
      entry.shutdownNow();
      matches.shutdownNow();
      ended.complete(null);
    }
    switch (failure.get()) {
      case null -> {}
      case Error error -> throw error;
      case RuntimeException unchecked -> throw unchecked;
      case Throwable checked -> throw new RuntimeException(checked);
    }
  }

  /** Leaves the ladder, from any thread and without waiting. The running matches are played out. */
  public void stop() {
    stopping = true;
    try {
      if (entered) {
        entry.execute(this::leave);
      }
    } catch (RejectedExecutionException _) {
      // The stream has ended, so the player has already left the ladder.
    }
  }

  /** Leaves the ladder. The stream then delivers any match already created, and ends. */
  private void leave() {
    var leave = LeaveLadderRequest.newBuilder().setLadderId(request.getLadderId());
    try {
      client.call(LadderServiceGrpc.getLeaveLadderMethod(), leave.build());
    } catch (DiktatException error) {
      failure.compareAndSet(null, error);
      streamEnded.countDown();
    } catch (InterruptedException _) {
      // The stream has ended, so the player has already left the ladder.
    }
  }

  private void follow() {
    var stream = new LadderStream(client, request);
    try {
      retryThroughOutages(() -> stream.follow(this::receive));
    } catch (Throwable error) {
      failure.compareAndSet(null, error);
      if (error instanceof DiktatException refusal
          && refusal.reason() == ErrorReason.ERROR_REASON_REPLACED) {
        matches.shutdownNow();
      }
    } finally {
      streamEnded.countDown();
    }
  }

  private void receive(EnterLadderResponse item) {
    if (item.hasEntered()) {
      entered = true;
      // A LeaveLadder that arrived before the entry would have had no effect.
      if (stopping) {
        stop();
      }
    }
    if (item.hasTicket() && seenMatchIds.add(item.getTicket().getMatch().getId())) {
      matches.execute(() -> playMatch(item.getTicket()));
    }
  }

  private void playMatch(Ticket ticket) {
    String id = ticket.getMatch().getId();
    var resultRequest = GetResultRequest.newBuilder().setMatchId(id).build();
    try {
      DiktatClient seat = client.withToken(ticket.getSeatToken());
      runIgnoringMatchNotFound(() -> seat.runBot(id, newBot.apply(ticket)));
      var result = new AtomicReference<>(MatchResult.getDefaultInstance());
      runIgnoringMatchNotFound(() ->
          result.set(seat.call(PlayerServiceGrpc.getGetResultMethod(), resultRequest).getResult()));
      report(result.get(), ticket.getSeat());
    } catch (Throwable error) {
      failure.compareAndSet(null, error);
      stop();
    }
  }

  private synchronized void report(MatchResult result, String seat) {
    for (SeatResult seatResult : result.getSeatsList()) {
      if (seatResult.getSeat().equals(seat)) {
        onResult.accept(result, seatResult);
      }
    }
  }

  /** Ignores MATCH_NOT_FOUND: a match may be erased during an outage, or lost in a restore. */
  private void runIgnoringMatchNotFound(Operation operation) throws InterruptedException {
    try {
      retryThroughOutages(operation);
    } catch (DiktatException error) {
      if (error.reason() != ErrorReason.ERROR_REASON_MATCH_NOT_FOUND) {
        throw error;
      }
    }
  }

  /** Runs the operation again whenever it exceeds the client's retry timeout. */
  private void retryThroughOutages(Operation operation) throws InterruptedException {
    while (true) {
      try {
        operation.run();
        return;
      } catch (DiktatException error) {
        boolean closed = client.connection().channel().isShutdown();
        if (!error.isRetryable() || !entered || stopping || closed) {
          throw error;
        }
      }
      Backoff.sleepWithJitter(Backoff.MAX_DELAY_MS);
    }
  }

  private interface Operation {
    void run() throws InterruptedException;
  }
}
