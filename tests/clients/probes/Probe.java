import diktat.client.*;
import diktat.v1.*;
import java.time.Duration;
import java.util.Optional;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Uses the parts of the client that the example bot does not. See projects.py. */
class Probe {
  public static void main(String[] args) {
    var builder = DiktatClient.newBuilder(args[1]);
    if (args[0].equals("impatient") || args[0].equals("ladder")) {
      builder.patience(Duration.ofMillis(500));
    } else if (args[0].equals("hasty")) {
      builder.attemptTimeout(Duration.ofSeconds(1));
    }
    try (var client = builder.build()) {
      run(client, args[0], args[2], args[3]);
      System.out.println("done");
    } catch (DiktatException error) {
      String reason = error.reason().name().replace("ERROR_REASON_", "");
      System.out.print(error.code().value() + " " + reason + " " + error.isRetryable());
      error.facts().forEach((name, value) -> System.out.print(" " + name + "=" + value));
      System.out.println();
    } catch (InterruptedException error) {
      System.out.println("cancelled");
    }
  }

  static class Haggler implements Bot {
    static Offer.Builder beg(String seat) {
      return Offer.newBuilder().setSeat(seat).setGet(Goods.newBuilder().setPieces(Pieces.newBuilder().setPp(1)));
    }

    public Action choose(Choices choices, View view) {
      int other = view.getPlayers(0).getSeat().equals(view.getViewer()) ? 1 : 0;
      return Action.newBuilder().setOffer(beg(view.getPlayers(other).getSeat())).build();
    }

    public boolean accepts(View view, OpenOffer offer) {
      return offer.getGive().getPieces().getPp() > 0;
    }

    public Optional<Offer> counterOffer(View view, OpenOffer offer) {
      return Optional.of(beg(offer.getMaker()).build());
    }

    public Optional<Talk> hear(View view, Event event) {
      Talked said = event.getTalked();
      if (event.hasTalked() && !said.getSeat().equals(view.getViewer())) {
        return Optional.of(new Talk(said.getText().repeat(2), said.getSeat()));
      }
      return event.hasCycleBegan() ? Optional.of(new Talk("hello")) : Optional.empty();
    }
  }

  static void inBackground(Runnable job) {
    var thread = new Thread(job);
    thread.setDaemon(true);
    thread.start();
  }

  static void run(DiktatClient client, String mode, String matchId, String argument)
      throws InterruptedException {
    switch (mode) {
      case "join", "impatient", "hasty" -> {
        var join = JoinMatchRequest.newBuilder().setMatchId(matchId).setFaction(argument);
        client.call(LobbyServiceGrpc.getJoinMatchMethod(), join.build());
      }
      case "cheat" -> {
        var stop = Action.newBuilder().setStop(Stop.getDefaultInstance()).build();
        client.withToken(argument).runBot(matchId, (choices, view) -> stop);
      }
      case "fail" -> client.withToken(argument).runBot(matchId, (choices, view) -> {
        throw new AssertionError("caught on purpose");
      });
      case "nothing" -> client.withToken(argument).runBot(matchId, (choices, view) -> null);
      case "haggle" -> client.withToken(argument).runBot(matchId, new Haggler());
      case "ladder" -> {
        int atOnce = Integer.parseInt(System.getenv("AT_ONCE"));
        var bots = new AtomicInteger();
        var entry = EnterLadderRequest.newBuilder().setLadderId(matchId).setAtOnce(atOnce).build();
        var run = client.withPlayerKey(argument).ladder(entry, ticket -> {
          System.out.println("new bot");
          if (bots.incrementAndGet() == 2) {
            throw new AssertionError("failed on purpose");
          }
          return (choices, view) -> choices.getDefaultAction();
        });
        run.onResult((result, own) -> System.out.println("result " + result.getMatchId())).play();
      }
      case "queue" -> {
        Runnable stop = argument.equals("close") ? client::close : Thread.currentThread()::interrupt;
        CompletableFuture.runAsync(() -> new Scanner(System.in).nextLine(), Probe::inBackground)
            .thenRun(stop);
        var queue = JoinQueueRequest.newBuilder().setTableSize(2);
        queue.getTimeLimitBuilder().setSeconds(Long.parseLong(matchId));
        queue.getMaxWaitBuilder().setSeconds(600);
        client.playQueue(queue.build(), (choices, view) -> choices.getDefaultAction());
      }
      default -> {
        var request = WatchRequest.newBuilder().setMatchId(matchId);
        try (var watch = client.watch(request.setAfterCursor(Integer.parseInt(argument)).build())) {
          for (StreamItem item = watch.next(); item != null; item = watch.next()) {
            if (item.hasOpened()) {
              System.out.println("opened");
            }
            if (item.hasUpdate()) {
              System.out.println(item.getUpdate().getCursor());
            }
            if (mode.equals("cancel")) {
              CompletableFuture.delayedExecutor(100, TimeUnit.MILLISECONDS)
                  .execute(Thread.currentThread()::interrupt);
            }
          }
        }
      }
    }
  }
}
