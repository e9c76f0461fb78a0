/** The prompt of an effect's step. All its text comes from the pack. */

import type { StackView } from "@diktat/client";

import { Icon } from "../../art/Icon";
import { getPieceKind } from "../../pieces";
import { useMessages, type Words } from "../../messages";
import { capitalize, joinParts, getTranslation } from "../../messages/grammar";
import { getListedActions } from "../choices";
import { getAnswersByTarget, type ActiveEffect } from "../effects";
import { listHoldings, getElementIcon } from "../elements";
import { type Game, useControls, useGame } from "../game";
import { Effects, SeatEmblem, Token } from "../parts";
import { usePicks } from "../picks";
import type { PromptProps } from "./Manoeuvres";
import { Option } from "./parts";

/** An effect's owner and sentence, and the seats and sector that the sentence refers to. */
export function EffectSource({
  pending: { owner, id, effect, opponent, sector },
}: {
  pending: ActiveEffect;
}) {
  const { effects, locale } = useMessages();
  const { me, names } = useGame();
  const pickingAnother = getAnswersByTarget(useControls()?.choices, "seat").length > 0;
  const references = joinParts(
    " ",
    owner !== me && effects.youIs(names.seat(owner)),
    opponent &&
      !pickingAnother &&
      (opponent === me ? effects.youAreOpponent : effects.opponentIs(names.seat(opponent))),
    sector && effects.sectorIs(names.sector(sector)),
  );
  return (
    <span class="source">
      <span class="chip prize">
        <Icon name={getElementIcon(id)} />
        <span>{joinParts(" · ", names.element(id, owner), owner !== me && names.seat(owner))}</span>
      </span>{" "}
      {getTranslation(effect.sentence, locale)} {references && <em>{references}</em>}
    </span>
  );
}

function Alternatives({
  choices,
  controls: { play },
  pending,
}: PromptProps & { pending: ActiveEffect }) {
  const { effects, locale } = useMessages();
  const { me, names } = useGame();
  const ownerNote = pending.owner !== me && effects.youIs(names.seat(pending.owner));
  const legalAnswers = getAnswersByTarget(choices, "option");
  return pending.step.options.map(({ sentence }, index) => {
    const answer = legalAnswers.find(({ kind }) => kind.value.option === index + 1);
    const title = capitalize(getTranslation(sentence, locale));
    return (
      <Option
        key={index}
        icon="ability"
        style="ability"
        title={title}
        move="choose"
        onPick={answer && (() => play(answer, title))}
      >
        {!answer ? (
          <span>{effects.cannotPay}</span>
        ) : (
          ownerNote && (
            <span>
              <em>{ownerNote}</em>
            </span>
          )
        )}
      </Option>
    );
  });
}

function Targets() {
  const { effects, things } = useMessages();
  const { pack, view, names } = useGame();
  const picks = usePicks({ labelled: false });
  return (
    <>
      {view.players.map(({ seat, vp }) => {
        const pick = picks.seat(seat);
        return (
          pick && (
            <button key={seat} class="option" {...pick}>
              <SeatEmblem seat={seat} />
              <strong>{names.seat(seat)}</strong>
              <span>{things.count("vp", vp)}</span>
            </button>
          )
        );
      })}
      {pack.sectors.map(({ id }) => {
        const pick = picks.sector(id);
        return (
          pick && (
            <button key={id} class="option" {...pick}>
              <Icon name="city" />
              <strong>{names.sector(id)}</strong>
            </button>
          )
        );
      })}
      {view.stacks.map((stack) => {
        const pick = picks.stack(stack);
        return (
          pick && (
            <button key={`${stack.sector} ${stack.stack}`} class="option" {...pick}>
              <SeatEmblem seat={stack.owner} />
              <strong>{names.sector(stack.sector)}</strong>
              <span>
                {names.seat(stack.owner)} · {effects.stack(stack.stack, stack.team.length)}
              </span>
            </button>
          )
        );
      })}
      {view.players.flatMap((player) =>
        listHoldings(player, pack, view, names).map(({ id, name, element }) => {
          const pick = picks.element(player.seat, id, name);
          return (
            pick && (
              <button key={`${player.seat} ${name}`} class="option trophy" {...pick}>
                <SeatEmblem seat={player.seat} />
                <strong>
                  {name} · {names.seat(player.seat)}
                </strong>
                <Effects element={element} />
              </button>
            )
          );
        }),
      )}
    </>
  );
}

/** Returns the stack that needs a piece choice: the selected one, or the only candidate. */
function findStackAwaitingPiece({ choices, controls: { intent } }: PromptProps, { view }: Game) {
  const answers = getAnswersByTarget(choices, "stack").filter(({ kind }) => kind.value.piece);
  const stacks = view.stacks.filter(({ sector, stack }) =>
    answers.some(({ kind: { value } }) => value.sector === sector && value.stack === stack),
  );
  if (intent?.kind !== "choose") return stacks.length === 1 ? stacks[0] : undefined;
  return stacks.find(({ sector, stack }) => sector === intent.sector && stack === intent.stack);
}

function Pieces({ choices, controls: { play }, stack }: PromptProps & { stack?: StackView }) {
  const { table, things } = useMessages();
  const { names } = useGame();
  const where =
    stack && table.stackAt(stack.stack, names.seat(stack.owner), names.sector(stack.sector));
  return getListedActions(choices, "choose").map((answer) => {
    const { sector, stack: number, piece } = answer.kind.value;
    const kind = getPieceKind(piece);
    if (!kind || sector !== (stack?.sector ?? "") || number !== (stack?.stack ?? 0)) return null;
    return (
      <button
        key={kind}
        class="option"
        data-move="choose"
        onClick={() => play(answer, joinParts(", ", things.noun(kind), where))}
      >
        <Token kind={kind} />
        <strong>{things.noun(kind)}</strong>
        {where && <span>{where}</span>}
      </button>
    );
  });
}

export function buildChooseStep(
  props: PromptProps,
  pending: ActiveEffect,
  game: Game,
  { effects }: Words,
) {
  // The text after the question mark is advice, and too long for a heading.
  const [title = "", advice] = game.names.step(pending.step.kind).question.split(/(?<=\?) /);
  const stack = findStackAwaitingPiece(props, game);
  const needsAgentTarget = getAnswersByTarget(props.choices, "agent").length > 0;
  return {
    title,
    hint: (
      <>
        <EffectSource pending={pending} />{" "}
        {joinParts(" ", advice, needsAgentTarget && effects.pointAtAgent)}
      </>
    ),
    body: !needsAgentTarget && (
      <div class="options answers">
        <Alternatives {...props} pending={pending} />
        <Pieces {...props} stack={stack} />
        {!stack && <Targets />}
      </div>
    ),
  };
}
