"""Renders a prompt's question and its legal answers."""

from typing import Final

from rich.columns import Columns
from rich.console import Group
from rich.text import Text

from diktat_cli.terminal.board import render_stacks
from diktat_cli.terminal.layout import (
    INPUT_STYLE,
    WARNING_STYLE,
    join_text,
    render_labelled,
    render_sentence,
    render_table,
    render_text,
)
from diktat_engine import Choices, Choose, Question, Target, View
from diktat_engine.text import (
    MoveTemplate,
    cards_in,
    describe_action,
    describe_question,
    listed,
    move_templates,
)

_EXPLAINED_VERBS: Final = ("special", "manifest", "resolve", "take", "choose")


def render_question(view: View, choices: Choices) -> Group:
    """Render the question with its answer syntax, and a row for each answer that needs details."""
    templates = move_templates(view, choices)
    forms = [template.form for template in templates if template.verb not in _EXPLAINED_VERBS]
    if choices.bid:
        forms = [f"bid 0 to {choices.bid.max_pp}"]
    rows = [
        _render_template_row(view, template)
        for template in templates
        if template.verb in _EXPLAINED_VERBS
    ]
    if choices.question is Question.CHOOSE:
        rows = _render_answer_rows(view, choices)
    title = render_text(describe_question(view, choices), WARNING_STYLE)
    answers = Columns([render_text(form, INPUT_STYLE) for form in forms], padding=(0, 3))
    parts = [render_labelled(title, answers) if forms else title]
    if choices.question in (Question.LOOK, Question.STRIKE):
        action_space = choices.spy or choices.assassinate
        rows += [
            _render_target_row(view, target)
            for target in (action_space.targets if action_space else ())
        ]
    if choices.question is Question.MANOEUVRE and view.cycle == 1 and not view.me.manoeuvres:
        parts.append(
            render_sentence("Tab completes. Type `help` for the moves, or `hint` for advice.")
        )
    return Group(*parts, render_table(rows, indent=2))


def _render_template_row(view: View, template: MoveTemplate) -> list[Text]:
    meaning = render_text(template.meaning)
    if template.verb == "resolve":  # Use the board's seat colours.
        sector = template.form.split()[1]
        cards = [f"card:{card}" for card in cards_in(view, sector)]
        meaning = join_text([render_stacks(view, view.stacks_in(sector)), *cards], "   ")
    return [render_text(template.form, INPUT_STYLE), meaning]


def _render_answer_rows(view: View, choices: Choices) -> list[list[Text]]:
    """Render an effect's answers, merging those that differ only in position or piece."""
    groups: dict[str, list[Choose]] = {}
    for choice in choices.listed:
        assert isinstance(choice, Choose)
        form = str(choice)
        if choice.position:
            form = f"{form.rpartition('/')[0]}/P"
        elif choice.piece:
            form = f"{form.rpartition(':')[0]}:PIECE"
        groups.setdefault(form, []).append(choice)
    rows = []
    for form, [first, *others] in groups.items():
        meaning = [render_text(describe_action(view, first))]
        if first.stack:
            meaning = [render_stacks(view, [view.stacks_in(first.sector)[first.stack - 1]])]
        if others:
            suffixes = [c.piece.value if c.piece else str(c.position) for c in (first, *others)]
            meaning.append(
                render_text(f"{'PIECE' if first.piece else 'P'} is {listed(suffixes, 'or')}.")
            )
        rows.append(
            [render_text(form if others else str(first), INPUT_STYLE), join_text(meaning, "   ")]
        )
    return rows


def _render_target_row(view: View, target: Target) -> list[Text]:
    stack = view.stacks_in(target.sector)[target.stack - 1]
    positions = "1" if target.height == 1 else f"1 to {target.height}"
    return [
        render_text(f"{target.sector}/{target.stack}/{positions}"),
        join_text([stack.owner, stack.team]),
    ]
