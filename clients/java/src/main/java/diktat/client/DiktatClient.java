package diktat.client;

import com.google.protobuf.Message;
import diktat.v1.EnterLadderRequest;
import diktat.v1.JoinQueueRequest;
import diktat.v1.MatchInfo;
import diktat.v1.Ticket;
import diktat.v1.WatchRequest;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ChannelCredentials;
import io.grpc.ClientInterceptors;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Calls one server. It is safe for concurrent use. Interrupt a thread to cancel its call. */
public final class DiktatClient implements AutoCloseable {
  /** The request fields that make a call idempotent. Every mutating call has one. */
  private static final List<String> IDEMPOTENCY_FIELDS =
      List.of("request_id", "host_token", "seat_token", "key", "new_key");

  /** The server tolerates a ping every 10 seconds. */
  private static final long PING_INTERVAL_SECONDS = 15;

  private static final Pattern METADATA_PATTERN = Pattern.compile("[ -~]{0,256}");
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Connection connection;
  private final String apiKey;
  private final String playerKey;
  private final String token;

  private DiktatClient(Connection connection, String apiKey, String playerKey, String token) {
    this.connection = connection;
    this.apiKey = apiKey;
    this.playerKey = playerKey;
    this.token = token;
  }

  /** Describes a client of the server at HOST:PORT. */
  public static Builder newBuilder(String address) {
    return new Builder(address);
  }

  /** A secret fit for a seat's or a host's token. Make one yourself to save it before joining. */
  public static String newToken() {
    byte[] bytes = new byte[24];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }

  /** A client on the same connection that calls as a seat or a host. */
  public DiktatClient withToken(String token) {
    return new DiktatClient(connection, apiKey, playerKey, checkSecret(token));
  }

  /** A client on the same connection that calls as a player. */
  public DiktatClient withPlayerKey(String playerKey) {
    return new DiktatClient(connection, apiKey, checkSecret(playerKey), token);
  }

  /**
   * Makes any unary call of the contract, such as {@code LobbyServiceGrpc.getJoinMatchMethod()}.
   *
   * <p>The request gets a request id or a new token where it has none, and is retried with them, so
   * it takes effect once.
   *
   * @throws DiktatException if the server refuses, or is unreachable for longer than {@code
   *     patience}
   */
  public <T extends Message, R> R call(MethodDescriptor<T, R> method, T request)
      throws InterruptedException {
    return call(method, request, retry -> {});
  }

  <T extends Message, R> R call(MethodDescriptor<T, R> method, T request, Precondition precondition)
      throws InterruptedException {
    T idempotentRequest = withIdempotencyKeys(request);
    var field = request.getDescriptorForType().findFieldByName("match_id");
    Channel channel = channel(field == null ? "" : (String) request.getField(field));
    var backoff = new Backoff(connection);
    for (boolean retry = false; ; retry = true) {
      try {
        precondition.check(retry);
        var options = CallOptions.DEFAULT.withDeadlineAfter(connection.attemptTimeout());
        return ClientCalls.blockingUnaryCall(channel, method, options, idempotentRequest);
      } catch (StatusRuntimeException error) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        if (error.getStatus().getCode() == Status.Code.DEADLINE_EXCEEDED) {
          connection.drop();
        }
        backoff.waitOrThrow(DiktatException.from(error));
      } catch (DiktatException error) {
        backoff.waitOrThrow(error);
      }
    }
  }

  /** Follows a match: as a seat if this client has its token, and otherwise as a spectator. */
  public Watch watch(WatchRequest request) {
    return new Watch(connection, channel(request.getMatchId()), request);
  }

  /**
   * Plays the seat whose token this client has until the match is over, and returns the match.
   *
   * <p>It may be called in the lobby or in mid-game. It answers only the newest prompt, and takes
   * the seat back from a house bot that stood in. Whatever the bot throws is thrown here. If the
   * seat still waits in the queue when this stops, it is freed.
   *
   * @throws DiktatException as {@link #call} does, and so if the bot's answer is illegal
   */
  public MatchInfo runBot(String matchId, Bot bot) throws InterruptedException {
    try (var seat = new QueuedSeat(this, matchId)) {
      return BotRun.play(seat, bot);
    }
  }

  /**
   * Joins the queue and plays the match that it gets, as {@link #runBot} does.
   *
   * <p>If it loses its queue seat, as after a network failure, it joins again with a new token. If
   * it is interrupted, the client is closed or the JVM shuts down while it waits, it leaves.
   *
   * @return the bot's ticket, with the match as it ended
   */
  public Ticket playQueue(JoinQueueRequest request, Bot bot) throws InterruptedException {
    return QueueRun.play(this, request, bot);
  }

  /**
   * Describes an entry to a ladder as this client's player, which {@link LadderRun#play} makes.
   *
   * @param newBot makes the bot for one match. Each match calls it on a thread of its own
   */
  public LadderRun ladder(EnterLadderRequest request, Function<Ticket, Bot> newBot) {
    return new LadderRun(this, request, newBot);
  }

  /** For generated stubs, to call ReplayMatch or Play: it adds the metadata, and no retries. */
  public Channel channel(String matchId) {
    var headers = new Metadata();
    // An id that cannot go in metadata is left for the server to refuse.
    put(headers, "diktat-match", METADATA_PATTERN.matcher(matchId).matches() ? matchId : "");
    put(headers, "authorization", token.isEmpty() ? "" : "Bearer " + token);
    put(headers, "diktat-api-key", apiKey);
    put(headers, "diktat-player-key", playerKey);
    return ClientInterceptors.intercept(
        connection.channel(), MetadataUtils.newAttachHeadersInterceptor(headers));
  }

  /** Ends the connection, for every client that shares it. Bots that wait in the queue leave it. */
  @Override
  public void close() {
    QueuedSeat.leaveAll(connection.queued());
    connection.channel().shutdownNow();
  }

  Connection connection() {
    return connection;
  }

  private static void put(Metadata headers, String name, String value) {
    if (!value.isEmpty()) {
      headers.put(Metadata.Key.of(name, Metadata.ASCII_STRING_MARSHALLER), value);
    }
  }

  private static String checkSecret(String secret) {
    if (!METADATA_PATTERN.matcher(secret).matches()) {
      throw new IllegalArgumentException(
          "a token or key must be at most 256 printable ASCII characters");
    }
    return secret;
  }

  @SuppressWarnings("unchecked") // A message's builder builds the same type.
  private static <T extends Message> T withIdempotencyKeys(T request) {
    Message.Builder filled = request.toBuilder();
    for (var field : request.getDescriptorForType().getFields()) {
      if (IDEMPOTENCY_FIELDS.contains(field.getName()) && request.getField(field).equals("")) {
        filled.setField(field, newToken());
      }
    }
    return (T) filled.build();
  }

  /** Runs before each attempt of a call. What it throws is that attempt's failure. */
  interface Precondition {
    void check(boolean retry) throws InterruptedException;
  }

  /** A client's credentials and retry settings. */
  public static final class Builder {
    private final String address;
    private ChannelCredentials credentials = InsecureChannelCredentials.create();
    private String apiKey = "";
    private String playerKey = "";
    private Duration attemptTimeout = Duration.ofSeconds(10);
    private Duration patience = Duration.ofMinutes(2);
    private Consumer<DiktatException> onRetry = error -> {};

    private Builder(String address) {
      this.address = address;
    }

    /** Turns on TLS. {@code TlsChannelCredentials.create()} trusts the usual authorities. */
    public Builder tls(ChannelCredentials credentials) {
      this.credentials = credentials;
      return this;
    }

    /** For a server that creates matches only for known keys. */
    public Builder apiKey(String apiKey) {
      this.apiKey = checkSecret(apiKey);
      return this;
    }

    /** A player's key: for the ladder, and to be seated under that name. */
    public Builder playerKey(String playerKey) {
      this.playerKey = checkSecret(playerKey);
      return this;
    }

    /** How long to wait for one answer before trying again. Default: 10 seconds. */
    public Builder attemptTimeout(Duration attemptTimeout) {
      this.attemptTimeout = attemptTimeout;
      return this;
    }

    /** How long to go on retrying one call or one outage. Default: 2 minutes. Zero: never. */
    public Builder patience(Duration patience) {
      this.patience = patience;
      return this;
    }

    /** A callback for each error that is about to be retried. */
    public Builder onRetry(Consumer<DiktatException> onRetry) {
      this.onRetry = onRetry;
      return this;
    }

    /** Makes the client, which connects on first use. */
    public DiktatClient build() {
      var channel =
          Grpc.newChannelBuilder(address, credentials)
              .keepAliveTime(PING_INTERVAL_SECONDS, TimeUnit.SECONDS)
              .build();
      var connection =
          new Connection(channel, attemptTimeout, patience, onRetry, ConcurrentHashMap.newKeySet());
      return new DiktatClient(connection, apiKey, playerKey, "");
    }
  }
}
