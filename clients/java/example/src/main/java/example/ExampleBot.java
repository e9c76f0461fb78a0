package example;

import static diktat.v1.LobbyServiceGrpc.getCreateMatchMethod;
import static diktat.v1.LobbyServiceGrpc.getJoinMatchMethod;

import diktat.client.Bot;
import diktat.client.DiktatClient;
import diktat.client.DiktatException;
import diktat.v1.Accept;
import diktat.v1.Action;
import diktat.v1.Agent;
import diktat.v1.Assassinate;
import diktat.v1.Bid;
import diktat.v1.Choices;
import diktat.v1.CreateMatchRequest;
import diktat.v1.Decline;
import diktat.v1.Goods;
import diktat.v1.HouseBot;
import diktat.v1.JoinMatchRequest;
import diktat.v1.MatchInfo;
import diktat.v1.MatchSettings;
import diktat.v1.Offer;
import diktat.v1.OpenOffer;
import diktat.v1.Pieces;
import diktat.v1.PlayerView;
import diktat.v1.Send;
import diktat.v1.SendChoices;
import diktat.v1.Spy;
import diktat.v1.Target;
import diktat.v1.Ticket;
import diktat.v1.View;
import io.grpc.TlsChannelCredentials;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/**
 * A bot that plays at random and trades a little. It knows no rule: the prompt says what is legal.
 *
 * <pre>java -jar bot.jar HOST:PORT [MATCH [INVITATION]]</pre>
 *
 * <p>With no match, it makes one against two house bots. It reads DIKTAT_API_KEY, DIKTAT_TLS_CA (a
 * PEM file, which turns on TLS) and DIKTAT_SEAT_TOKEN (the same token gets the same seat again).
 */
public final class ExampleBot implements Bot {
  private static final Goods ONE_PP =
      Goods.newBuilder().setPieces(Pieces.newBuilder().setPp(1)).build();
  private static final Goods ONE_CITIZEN =
      Goods.newBuilder().setPieces(Pieces.newBuilder().setCitizen(1)).build();

  private final Random random = new Random();
  private int offeredInCycle;

  /** Plays one match. */
  static void main(String[] args) throws IOException, InterruptedException {
    if (args.length == 0) {
      System.err.println("usage: java -jar bot.jar HOST:PORT [MATCH [INVITATION]]");
      System.exit(1);
    }
    var builder =
        DiktatClient.newBuilder(args[0])
            .apiKey(env("DIKTAT_API_KEY"))
            .onRetry(error -> System.err.println("retrying: " + error.getMessage()));
    if (!env("DIKTAT_TLS_CA").isEmpty()) {
      var authorities = new File(env("DIKTAT_TLS_CA"));
      builder.tls(TlsChannelCredentials.newBuilder().trustManager(authorities).build());
    }
    try (DiktatClient client = builder.build()) {
      String matchId = args.length > 1 ? args[1] : createMatch(client);
      var join =
          JoinMatchRequest.newBuilder()
              .setMatchId(matchId)
              .setInvitation(args.length > 2 ? args[2] : "")
              .setSeatToken(env("DIKTAT_SEAT_TOKEN"))
              .setName("Java bot");
      Ticket ticket = client.call(getJoinMatchMethod(), join.build()).getTicket();
      IO.println("playing " + ticket.getSeat() + " in match " + matchId);

      MatchInfo match = client.withToken(ticket.getSeatToken()).runBot(matchId, new ExampleBot());
      IO.println("winners: " + String.join(" ", match.getWinnersList()));
    } catch (DiktatException error) {
      var why = error.reason().getNumber() == 0 ? error.code() : error.reason();
      System.err.println(why + ": " + error.getMessage());
      System.exit(1);
    }
  }

  private static String env(String name) {
    return System.getenv().getOrDefault(name, "");
  }

  private static String createMatch(DiktatClient client) throws InterruptedException {
    var request =
        CreateMatchRequest.newBuilder()
            .setSettings(MatchSettings.newBuilder().setTableSize(3).setStartWhenFull(true))
            .addAllHouseBots(Collections.nCopies(2, HouseBot.getDefaultInstance()));
    return client.call(getCreateMatchMethod(), request.build()).getMatch().getId();
  }

  @Override
  public void onRestart() {
    System.err.println("the match has gone back");
    offeredInCycle = 0;
  }

  /** Draws from the listed actions and from one of each kind that the choices describe. */
  @Override
  public Action choose(Choices choices, View view) {
    List<Action> actions = new ArrayList<>(choices.getListedList());
    actions.add(choices.getDefaultAction());
    if (choices.hasSend()) {
      actions.add(Action.newBuilder().setSend(team(choices.getSend())).build());
    }
    if (choices.getSpy().getTargetsCount() > 0) {
      Target at = pick(choices.getSpy().getTargetsList());
      var look = Spy.newBuilder().setSector(at.getSector()).setStack(at.getStack());
      actions.add(Action.newBuilder().setSpy(look.setPosition(position(at))).build());
    }
    if (choices.hasAssassinate()) {
      Target at = pick(choices.getAssassinate().getTargetsList());
      var strike = Assassinate.newBuilder().setSector(at.getSector()).setStack(at.getStack());
      actions.add(Action.newBuilder().setAssassinate(strike.setPosition(position(at))).build());
    }
    if (choices.hasBid()) {
      int pp = random.nextInt(choices.getBid().getMaxPp() + 1);
      actions.add(Action.newBuilder().setBid(Bid.newBuilder().setPp(pp)).build());
    }
    return pick(actions);
  }

  private Send team(SendChoices send) {
    List<Agent> hand = new ArrayList<>();
    hand.addAll(Collections.nCopies(send.getHand().getEmissary(), Agent.AGENT_EMISSARY));
    hand.addAll(Collections.nCopies(send.getHand().getGuard(), Agent.AGENT_GUARD));
    hand.addAll(Collections.nCopies(send.getHand().getCitizen(), Agent.AGENT_CITIZEN));
    return Send.newBuilder()
        .setSector(pick(send.getSectorsList()))
        .addAllTeam(hand.subList(0, 1 + random.nextInt(hand.size())))
        .build();
  }

  private int position(Target target) {
    return 1 + random.nextInt(target.getHeight());
  }

  private <T> T pick(List<T> items) {
    return items.get(random.nextInt(items.size()));
  }

  /** Sells a Citizen for 1 PP, and once a cycle tries to buy one from the next player. */
  @Override
  public Optional<Action> trade(View view) {
    List<String> seats = view.getPlayersList().stream().map(PlayerView::getSeat).toList();
    int me = seats.indexOf(view.getViewer());
    Pieces screen = view.getPlayers(me).getScreen();
    for (OpenOffer offer : view.getOffersList()) {
      if (offer.getReceiver().equals(view.getViewer())) {
        return Optional.of(answer(offer, screen));
      }
    }
    // An offer lapses when its maker answers a prompt, so make it while that player is thinking.
    String next = seats.get((me + 1) % seats.size());
    if (offeredInCycle == view.getCycle()
        || screen.getPp() == 0
        || !view.getWaitingList().contains(next)) {
      return Optional.empty();
    }
    offeredInCycle = view.getCycle();
    var offer = Offer.newBuilder().setSeat(next).setGive(ONE_PP).setGet(ONE_CITIZEN);
    return Optional.of(Action.newBuilder().setOffer(offer).build());
  }

  private static Action answer(OpenOffer offer, Pieces screen) {
    boolean fair = offer.getGive().equals(ONE_PP) && offer.getGet().equals(ONE_CITIZEN);
    if (fair && screen.getCitizen() > 0) {
      var accept = Accept.newBuilder().setSeat(offer.getMaker()).setOfferId(offer.getOfferId());
      return Action.newBuilder().setAccept(accept).build();
    }
    return Action.newBuilder().setDecline(Decline.newBuilder().setSeat(offer.getMaker())).build();
  }

  @Override
  public void onTradeRefused(DiktatException refusal) {
    System.err.println("no deal: " + refusal.getMessage());
  }
}
