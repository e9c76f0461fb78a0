import type { Pieces } from "@diktat/client";

import { Icon } from "../../art/Icon";
import { AGENT_KINDS, type AgentKind, AGENTS } from "../../pieces";
import { useMessages } from "../../messages";
import { type Controls, useGame } from "../game";
import { Token } from "../parts";

function shuffleItems<T>(items: T[]): T[] {
  const keys = crypto.getRandomValues(new Uint32Array(items.length));
  return items
    .map((item, index) => ({ item, key: keys[index] ?? 0 }))
    .sort((a, b) => a.key - b.key)
    .map(({ item }) => item);
}

interface Props {
  sector: string;
  draft: AgentKind[];
  hand: Pieces | undefined;
  controls: Controls;
}

/** Builds a stack, top agent first. */
export function Team({ sector, draft, hand, controls: { setIntent, play } }: Props) {
  const { moves, things } = useMessages();
  const { names } = useGame();
  const countAgents = (agents: AgentKind[], kind: AgentKind) =>
    agents.filter((agent) => agent === kind).length;
  // A trade may have taken agents from the hand since they were put in the draft.
  const team = draft.filter(
    (kind, index) => countAgents(draft.slice(0, index), kind) < (hand?.[kind] ?? 0),
  );
  const setTeam = (agents: AgentKind[]) => setIntent({ kind: "send", sector, team: agents });
  return (
    <div class="composer">
      {team.length < draft.length && (
        <p class="remark" role="alert">
          {moves.teamCut}
        </p>
      )}
      <div class="options hand">
        {AGENT_KINDS.map((kind) => {
          const remainingCount = (hand?.[kind] ?? 0) - countAgents(team, kind);
          return (
            <button
              key={kind}
              class="option"
              data-add={kind}
              aria-disabled={!remainingCount}
              onClick={() => {
                if (remainingCount) setTeam([...team, kind]);
              }}
            >
              <Token kind={kind} />
              <strong>
                <span class="unseen">{moves.add}</span> {things.noun(kind)}{" "}
                <span class="left">×{remainingCount}</span>
              </strong>
              <span>{moves.roles[kind]}</span>
            </button>
          );
        })}
      </div>
      <ol class="draft" aria-label={moves.draft}>
        {!team.length && <li class="hint">{moves.emptyTeam}</li>}
        {team.map((kind, index) => (
          <li key={index}>
            <button
              aria-label={moves.takeBack(things.noun(kind), index + 1)}
              onClick={() => setTeam(team.toSpliced(index, 1))}
            >
              <Token kind={kind} />
              <span class="position">{index + 1}</span>
            </button>
          </li>
        ))}
      </ol>
      <div class="buttons">
        <button
          class="round"
          aria-label={moves.shuffle}
          title={moves.shuffle}
          disabled={team.length < 2}
          onClick={() => setTeam(shuffleItems(team))}
        >
          <Icon name="shuffle" />
        </button>
        <button
          class="primary"
          data-move="send"
          disabled={!team.length}
          onClick={() =>
            play(
              {
                kind: { case: "send", value: { sector, team: team.map((kind) => AGENTS[kind]) } },
              },
              moves.sendingTeam(team.length, names.sector(sector)),
            )
          }
        >
          {moves.confirmTeam(team.length)}
        </button>
      </div>
    </div>
  );
}
