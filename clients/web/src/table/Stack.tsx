import type { StackView } from "@diktat/client";

import { Icon } from "../art/Icon";
import { getAgentKind, MARKS } from "../pieces";
import { useMessages } from "../messages";
import { joinParts } from "../messages/grammar";
import { getTargetMode } from "./choices";
import { useControls, useGame } from "./game";
import { SeatEmblem, Token } from "./parts";
import { usePicks } from "./picks";

/** A stack, top agent first. Each agent is a button while the stack can be targeted. */
export function Stack({ stack, settled }: { stack: StackView; settled?: boolean }) {
  const { effects, moves, table, things } = useMessages();
  const { names, getSeatColor: colorIndex } = useGame();
  const controls = useControls();
  const { sector, owner } = stack;
  const targetMode = settled ? undefined : getTargetMode(controls);
  const targets = targetMode && controls?.choices?.[targetMode]?.targets;
  const targeted = targets?.some(
    (target) => target.sector === sector && target.stack === stack.stack,
  );
  const allPicks = usePicks();
  const picks = settled ? undefined : allPicks;
  const stackPick = picks?.stack(stack);
  const intent = controls?.intent;
  const chosen =
    stackPick &&
    intent?.kind === "choose" &&
    intent.sector === sector &&
    intent.stack === stack.stack;
  return (
    <div class={`stack livery-${colorIndex(owner)} ${chosen ? "chosen" : ""}`} data-owner={owner}>
      <span class="owner" title={names.seat(owner)}>
        <SeatEmblem seat={owner} />
      </span>
      <ol aria-label={table.stackOf(names.seat(owner))}>
        {stack.team.map((agent, index) => {
          const position = index + 1;
          const kind = getAgentKind(agent);
          const spies = [
            ...new Set(
              stack.looks.filter((look) => look.position === position).map((look) => look.seat),
            ),
          ];
          const seen = spies.length && table.seenBy(things.list(spies.map(names.seat)));
          const name = kind ? things.noun(kind) : table.unknownAgent;
          const marks = MARKS.filter((mark) =>
            stack.marks.some(
              (candidate) => candidate.kind === mark.kind && candidate.position === position,
            ),
          );
          const notes = joinParts(", ", ...marks.map((mark) => effects.marks[mark.name]), seen);
          const description = joinParts(
            ", ",
            table.agentAt(name, position, names.seat(owner), names.sector(sector)),
            notes,
          );
          const pick = picks?.agent(stack, position, description);
          const label =
            targetMode === "spy" ? moves.lookAt(description) : moves.strikeAt(description);
          const content = (
            <>
              <Token kind={kind} />
              {marks.length > 0 && (
                <span class="marks">
                  {marks.map((mark) => (
                    <span key={mark.name} class={`mark ${mark.name}`}>
                      <Icon name={mark.icon} />
                    </span>
                  ))}
                </span>
              )}
              <span class="spies">
                {spies.map((seat) => (
                  <SeatEmblem key={seat} seat={seat} />
                ))}
              </span>
            </>
          );
          return (
            <li key={position} title={joinParts(", ", name, notes)}>
              {pick ? (
                <button class="target" {...pick}>
                  {content}
                </button>
              ) : targetMode && targeted ? (
                <button
                  class={`target ${targetMode}`}
                  data-move={targetMode}
                  aria-label={label}
                  onClick={() =>
                    controls?.play(
                      {
                        kind: { case: targetMode, value: { sector, stack: stack.stack, position } },
                      },
                      label,
                    )
                  }
                >
                  {content}
                </button>
              ) : (
                <span role="img" aria-label={joinParts(", ", name, notes)}>
                  {content}
                </span>
              )}
            </li>
          );
        })}
      </ol>
      {stackPick && <button class="overlay target" {...stackPick} />}
    </div>
  );
}
