"""A study's answers, question by question."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from ceils_core.present import wording
from ceils_core.present.figures.style import GREEN, figure, named_ticks
from ceils_core.study.codebook import CONDITIONS
from ceils_core.study.design import Condition, Design, Question
from ceils_core.study.export import Responses
from ceils_core.study.results import Estimate, by_condition, differences, included, option_counts
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.shell.widgets import show_chart
from ceils_ui.study.widgets import text_table

TEXTS_SHOWN = 100
METHOD = (
    "Each participant's answers in a condition are averaged first, so that everyone counts once. "
    "Intervals are 95% t intervals over those means, and Wilson's for a choice. Differences are "
    "paired within participants and Welch's between them, with no correction for making several. "
    "Judge a difference by its own interval, not by whether two others overlap."
)


def show_results(responses: Responses) -> None:
    design, everything = responses.study.design, responses.answers()
    failed = everything.index[everything["passed_attention"].eq(0)].nunique()
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        summary = st.empty()
        attentive = any(x.kind == "attention" for x in design.questions) and st.toggle(
            f"Leave out those who failed an attention check ({failed:,})", key="attentive only"
        )
        unfinished = st.toggle("Include those who haven't finished")
    answers = included(everything, unfinished=unfinished, inattentive=not attentive)
    summary.markdown(f"**{wording.count(answers.index.nunique(), 'participant')}**", help=METHOD)
    if answers.empty:
        st.info("There are no answers to show yet.", icon=":material/info:")
        return
    for stage in ("case", "comparison", "after", "before"):
        for question in design.asked(stage):
            lines = answers[answers["question"] == question.name]
            if question.kind != "attention" and len(lines):
                with st.container(border=True):
                    _show_question(design, question, lines)


def _show_question(design: Design, question: Question, lines: pd.DataFrame) -> None:
    scale = f"From 1 ({question.low}) to {question.points} ({question.high})"
    groups = "" if design.within else ", by the condition that people were in"
    notes = {"rating": scale, "choice": f"How often the causal plan was chosen{groups}"}
    note = escape_markdown(" · ".join(filter(None, [question.name, notes.get(question.kind)])))
    st.markdown(f"**{escape_markdown(question.text)}**  \n:small[:gray[{note}]]")
    if question.kind == "text":
        _show_texts(lines)
    elif question.kind == "options":
        _show_counts(design, question, lines)
    else:
        _show_means(design, question, lines)


def _show_counts(design: Design, question: Question, lines: pd.DataFrame) -> None:
    counts = option_counts(design, question, lines)
    rows = [
        [option, *(f"{x[place]:,} ({x[place] / sum(x):.0%})" for x in counts.values())]
        for place, option in enumerate(question.options)
    ]
    text_table(["Answer", *map(_name, counts)], rows, "numbers")


def _show_means(design: Design, question: Question, lines: pd.DataFrame) -> None:
    means, titles = by_condition(design, question, lines), ["Mean", "95% interval", "People"]
    gaps = [
        _line(f"{_name(first)} − {_name(second).lower()}", gap, question, "+")
        for (first, second), gap in differences(design, question, lines).items()
    ]
    rows = [_line(_name(name), estimate, question, "") for name, estimate in means.items()]
    left, right = st.columns(2, gap="large")
    with left:
        show_chart(_chart(question, means), f"Means and 95% intervals of {question.name}")
    with right:
        text_table(["", *titles], rows + gaps * (len(gaps) == 1), "numbers")
        if len(gaps) > 1:
            with st.expander("Differences between conditions", type="compact"):
                text_table(["", *titles], gaps, "numbers")


def _name(condition: Condition | None) -> str:
    return CONDITIONS[condition] if condition else "Everyone"


def _line(name: str, estimate: Estimate, question: Question, sign: str) -> list[str]:
    def number(value: float) -> str:
        return f"{value:{sign}z{'.0%' if question.kind == 'choice' else '.2f'}}".replace("-", "−")

    interval = "too little data"
    if estimate.interval:
        interval = " to ".join(map(number, estimate.interval))
    return [name, number(estimate.mean), interval, f"{estimate.participants:,}"]


def _chart(question: Question, means: dict[Condition | None, Estimate]) -> go.Figure:
    is_share = question.kind == "choice"
    low, high = (0, 1) if is_share else (1, question.points)
    chart, edge = figure(60 + 36 * len(means)), (high - low) / 30
    ends = [x.interval or (x.mean, x.mean) for x in means.values()]
    chart.add_scatter(
        x=[end for pair in ends for end in (*pair, None)],
        y=[place for place in range(len(means)) for _ in range(3)],
        mode="lines",
        line={"color": GREEN, "width": 3},
        hoverinfo="skip",
    )
    chart.add_scatter(
        x=[x.mean for x in means.values()],
        y=list(range(len(means))),
        mode="markers",
        marker={"size": 12, "color": GREEN},
        hoverinfo="skip",
    )
    chart.update_layout(showlegend=False, margin_b=28)
    ticks = {"dtick": 0.25, "tickformat": ".0%"} if is_share else {"dtick": 1}
    chart.update_xaxes(range=[low - edge, high + edge], showgrid=True, zeroline=False, **ticks)
    names = named_ticks([_name(name) for name in means])
    return chart.update_yaxes(range=[len(means) - 0.5, -0.5], showgrid=False, **names)


def _show_texts(lines: pd.DataFrame) -> None:
    latest = lines.sort_values("time", ascending=False).head(TEXTS_SHOWN)
    titles, columns = ["Participant", "Answer"], [latest.index.map(str), latest["answer"]]
    if latest["condition"].notna().all():
        titles.insert(1, "Condition")
        columns.insert(1, latest["condition"].map(CONDITIONS))
    with st.container(height=320 if len(latest) > 8 else "content", border=False):
        text_table(titles, [list(line) for line in zip(*columns, strict=True)], "texts")
    if len(lines) > TEXTS_SHOWN:
        st.caption(f"The latest {TEXTS_SHOWN} of {len(lines):,}. The export has them all.")
