import { ManoeuvreKind, Question } from "@diktat/client";
import { type ComponentChildren, Fragment } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";

import { Icon } from "../../art/Icon";
import { requireField } from "../../net/server";
import { useMessages, type Words } from "../../messages";
import { joinParts } from "../../messages/grammar";
import { getTargetMode, getListedActions } from "../choices";
import { getAnswersByTarget, getPendingEffect } from "../effects";
import { type Game, findPlayer, useGame } from "../game";
import { SeatEmblem } from "../parts";
import { buildChooseStep } from "./Choose";
import type { useHint } from "./Hint";
import { type PromptProps, Discards, Manoeuvres } from "./Manoeuvres";
import { type Clock, TimeLeft } from "./parts";
import { Bid, SectorOptions, RewardOptions } from "./Resolution";
import { Team } from "./Team";

interface Step {
  title: string;
  hint: ComponentChildren;
  /** Absent when the player answers by clicking on the board. */
  body?: ComponentChildren;
}

function FirstPlayerOptions({ choices, controls: { play } }: PromptProps) {
  const { lobby, moves } = useMessages();
  const { me, names } = useGame();
  return (
    <div class="options">
      {getListedActions(choices, "first").map((action) => {
        const { seat } = action.kind.value;
        return (
          <button
            key={seat}
            class="option"
            data-move="first"
            onClick={() => play(action, moves.goesFirst(names.seat(seat)))}
          >
            <SeatEmblem seat={seat} />
            <strong>{joinParts(" ", names.seat(seat), seat === me && `(${lobby.you})`)}</strong>
          </button>
        );
      })}
    </div>
  );
}

function buildManoeuvreStep(
  props: PromptProps,
  { view, me, names }: Game,
  { moves, table }: Words,
): Step {
  const { choices, controls } = props;
  const { intent } = controls;
  if (intent?.kind === "extend") {
    return {
      title: table.manoeuvres[ManoeuvreKind.EXTEND],
      hint: moves.extendHint(requireField(view.forecast)),
      body: <Discards {...props} />,
    };
  }
  if (intent?.kind === "send" && intent.sector) {
    const body = (
      <Team
        sector={intent.sector}
        draft={intent.team}
        hand={choices.send?.hand}
        controls={controls}
      />
    );
    return { title: moves.team(names.sector(intent.sector)), hint: moves.teamHint, body };
  }
  if (intent?.kind === "send") return { title: moves.where, hint: moves.whereHint };
  const hint = moves.manoeuvreHint(findPlayer(view, me)?.pawns ?? 0);
  return { title: moves.manoeuvre, hint, body: <Manoeuvres {...props} /> };
}

function buildStep(props: PromptProps, game: Game, messages: Words): Step {
  const { moves } = messages;
  const { choices, controls } = props;
  const { run, contest } = game.view;
  const forecast = requireField(game.view.forecast);
  const targetMode = getTargetMode(controls);
  const remainingCount = run?.left ?? (targetMode === "spy" ? forecast.looks : forecast.strikes);
  if (targetMode === "spy")
    return {
      title: moves.look,
      hint: joinParts(" ", remainingCount && moves.looksLeft(remainingCount), moves.lookHint),
    };
  if (targetMode)
    return {
      title: moves.strike,
      hint: joinParts(
        " ",
        remainingCount && moves.strikesLeft(remainingCount),
        moves.strikeHint(forecast),
      ),
    };
  const effect = getPendingEffect(game.pack, game.view);
  if (choices.question === Question.CHOOSE && effect)
    return buildChooseStep(props, effect, game, messages);
  const sector = game.names.sector(contest?.sector ?? "");
  switch (choices.question) {
    case Question.FIRST:
      return { title: moves.first, hint: moves.firstHint, body: <FirstPlayerOptions {...props} /> };
    case Question.MANOEUVRE:
      return buildManoeuvreStep(props, game, messages);
    case Question.RESOLVE:
      return { title: moves.resolve, hint: moves.resolveHint, body: <SectorOptions {...props} /> };
    case Question.BID:
      return {
        title: moves.bid(sector),
        hint: moves.bidHint,
        body: <Bid key={sector} {...props} />,
      };
    case Question.TAKE:
      return {
        title: moves.take(sector),
        hint: moves.takeHint,
        body: <RewardOptions {...props} />,
      };
    default: {
      const body = (
        <button
          class="primary"
          data-move="default"
          onClick={() => controls.play(choices.defaultAction ?? {}, moves.playDefault)}
        >
          {moves.playDefault}
        </button>
      );
      return { title: messages.table.yourTurn, hint: moves.unknown, body };
    }
  }
}

/** Replaces the prompt while a slow action is in flight. */
export function Sending({ label, clock }: { label: string; clock?: Clock }) {
  const { table } = useMessages();
  return (
    <div class="sending" role="status">
      <div class="question">
        <h2>{table.sendingMove(label)}</h2>
        <TimeLeft clock={clock} />
      </div>
      <p class="hint">{table.sendingHint}</p>
    </div>
  );
}

/** The pending prompt, with its help text and controls. */
export function Prompt({
  choices,
  controls,
  clock,
  promptId,
  advice,
}: PromptProps & { clock?: Clock; promptId: number; advice: ReturnType<typeof useHint> }) {
  const messages = useMessages();
  const { effects, moves, table } = messages;
  const { title, hint, body } = buildStep({ choices, controls }, useGame(), messages);
  const { intent, setIntent, play } = controls;
  const [stop] = getListedActions(choices, "stop");
  const [pass] = getAnswersByTarget(choices, "pass");
  const heading = useRef<HTMLHeadingElement>(null);

  // Focus the heading at each step, unless the focus is in the chat form, a dialog or an offer.
  useEffect(() => {
    if (!document.activeElement?.closest(".talk, dialog, .offers"))
      heading.current?.focus({ preventScroll: true });
  }, [promptId, title, intent?.kind]);
  useLayoutEffect(() => {
    if (!intent) return;
    const handleKeyDown = ({ key }: KeyboardEvent) => {
      if (key === "Escape" && !document.querySelector("dialog, .talk:focus-within"))
        setIntent(undefined);
    };
    addEventListener("keydown", handleKeyDown);
    return () => removeEventListener("keydown", handleKeyDown);
  }, [intent, setIntent]);

  return (
    <>
      <div class="question">
        <span class="ribbon">{table.yourTurn}</span>
        <h2 ref={heading} tabIndex={-1} aria-describedby="question-hint">
          {title}
        </h2>
        <TimeLeft clock={clock} />
        {advice.button}
        {intent && (
          <button class="small" data-back onClick={() => setIntent(undefined)}>
            <Icon name="previous" />
            {moves.back}
          </button>
        )}
        {stop && (
          <button class="small" data-move="stop" onClick={() => play(stop, moves.stop)}>
            {moves.stop}
          </button>
        )}
        {pass && (
          <button
            key={promptId}
            class="small"
            data-move="pass"
            onClick={() => play(pass, effects.pass)}
          >
            {effects.pass}
          </button>
        )}
      </div>
      <p id="question-hint" class="hint">
        {hint}
      </p>
      {advice.answer}
      <Fragment key={choices.question === Question.CHOOSE ? promptId : 0}>{body}</Fragment>
    </>
  );
}
