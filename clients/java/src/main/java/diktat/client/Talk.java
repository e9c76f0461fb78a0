package diktat.client;

/**
 * One line of 1 to 500 characters.
 *
 * @param text what to say
 * @param to the seat to whisper to, or empty for the table
 */
public record Talk(String text, String to) {
  /** For the table. */
  public Talk(String text) {
    this(text, "");
  }
}
