package diktat.client;

import java.time.Duration;

/** Converts protobuf durations to Java durations. */
final class Durations {
  private Durations() {}

  static Duration of(com.google.protobuf.Duration duration) {
    return Duration.ofSeconds(duration.getSeconds(), duration.getNanos());
  }
}
