import { Icon } from "../art/Icon";
import { useMessages } from "../messages";
import { getTargetMode } from "./choices";
import { findCard } from "./elements";
import { findPlayer, useControls, useGame } from "./game";
import { Effects, Printed, SeatEmblem } from "./parts";

export function CardFace({
  number,
  showPrintedText,
}: {
  number: number;
  showPrintedText?: boolean;
}) {
  const { pack, names } = useGame();
  const card = findCard(pack, number);
  return (
    <>
      <strong>{names.card(number)}</strong>
      <span class="where">
        <Icon name="city" />
        {card?.sectors.map(names.sector).join(" · ")}
      </span>
      <Effects element={card?.element} />
      {showPrintedText && <Printed texts={card?.printed} />}
    </>
  );
}

/** The VP value of the viewer's next card, which depends on their card count. */
export function NextCard() {
  const { table } = useMessages();
  const { view } = useGame();
  const player = findPlayer(view, view.viewer);
  return player ? <p class="hint worth">{table.nextCard(player.nextCardVp)}</p> : null;
}

function FaceDownCard() {
  const { moves, table, things } = useMessages();
  const { view, names, inspect } = useGame();
  const controls = useControls();
  const { faceDownCard: card, cardSpies } = view;
  const isSpyTarget = getTargetMode(controls) === "spy";
  const seen = table.seenBy(things.list(cardSpies.map(names.seat)));
  const content = (
    <>
      {card === undefined ? (
        <>
          <strong>{table.faceDown}</strong>
          <span class="effects">{table.faceDownHint}</span>
        </>
      ) : (
        <CardFace number={card} />
      )}
      {card !== undefined && <span class="ribbon">{table.secretCard}</span>}
      {cardSpies.length > 0 && (
        <span class="card-spies" role="img" aria-label={seen} title={seen}>
          <Icon name="spy" />
          {cardSpies.map((seat) => (
            <SeatEmblem key={seat} seat={seat} />
          ))}
        </span>
      )}
    </>
  );
  const style = `card ${card === undefined ? "back" : "secret"}`;
  if (isSpyTarget) {
    return (
      <button
        class={`${style} target spy`}
        data-move="spyCard"
        onClick={() =>
          controls?.play({ kind: { case: "spyCard", value: {} } }, moves.lookAt(table.faceDown))
        }
      >
        <span class="unseen">{moves.lookAt("")}</span>
        {content}
      </button>
    );
  }
  if (card === undefined) return <div class={style}>{content}</div>;
  return (
    <button class={style} onClick={() => inspect({ card })}>
      {content}
    </button>
  );
}

/** The cards that can be won in this cycle. */
export function Track() {
  const { table } = useMessages();
  const { view, inspect } = useGame();
  return (
    <section class="track" aria-label={table.opportunities}>
      <div class="caption">
        <h2>{table.opportunities}</h2>
        <p class="hint">{table.opportunitiesHint}</p>
        <NextCard />
      </div>
      <div class="cards">
        {view.track.map((card) => (
          <button key={card} class="card" onClick={() => inspect({ card })}>
            <CardFace number={card} />
          </button>
        ))}
        {view.cardIsFaceDown && <FaceDownCard />}
        {!view.cardIsFaceDown && !view.track.length && <p class="hint">{table.noCards}</p>}
      </div>
    </section>
  );
}
