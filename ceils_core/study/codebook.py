"""What each exported column, question, condition and case stands for."""

import pandas as pd

from ceils_core.study.design import Condition, Question
from ceils_core.study.studies import Study

_PERSON = ["participant", "status", "slot", "passed_attention"]
_PLACE = ["page", "stage", "position", "case", "condition", "plan_a"]
_PLAN = ["plan_kind", "plan", "cost", "score_after", "broken_rules"]
_ANSWER = ["question", "kind", "answer", "value", "confirmed", "time", "page_seconds"]
FILES = {
    "answers": [*_PERSON, *_PLACE, *_ANSWER],
    "participants": [*_PERSON, "conditions", "pages_confirmed", "started", "minutes"],
    "events": ["participant", *_PLACE, "event", "time", "seconds", "rules", *_PLAN],
    "platform-ids": ["participant", "platform_id", "status"],
}
COLUMNS = {
    "participant": "Counts from 1 in order of consent. Those who withdrew leave gaps.",
    "status": "finished, in_progress, or abandoned (idle for longer than the study allows).",
    "slot": "The place in the counterbalancing, from 1. Blank if it was given to someone else.",
    "passed_attention": "1 if every attention check was passed, 0 if not, blank if none was met.",
    "page": "Counts the participant's pages from 1, after consent.",
    "stage": "instructions, before, case, after or comparison.",
    "position": "Where the case came in this participant's order, from 1.",
    "case": "The row's id, or its position in the table from 0.",
    "condition": "That in which the case was shown. Between participants, the participant's.",
    "plan_a": "In a comparison, the kind of plan shown as Plan A: causal or non_causal.",
    "question": "The question's name.",
    "kind": "rating, options, text, attention or choice.",
    "answer": "As given; for a choice, the kind of plan chosen. Text that starts like a formula "
    "has an apostrophe put before it. A question left blank has no line.",
    "value": "The point on a scale. For a choice, 1 for the causal plan and 0 for the other.",
    "confirmed": "1 once the participant has left the page with Next. Until then it can change.",
    "time": "When the server stored it, in UTC.",
    "page_seconds": "From the page's first showing to its confirmation.",
    "conditions": "In the order in which they were given.",
    "pages_confirmed": "How many pages were left with Next.",
    "started": "When consent was given, in UTC.",
    "minutes": "From consent to the last thing done.",
    "event": "shown, adjusted (the participant changed a rule) or confirmed. A line a plan shown.",
    "seconds": "Since the page was first shown.",
    "rules": "The features that the participant has marked hard or impossible.",
    "plan_kind": "causal or non_causal. Blank if no plan was shown, or none fitted the rules.",
    "plan": "What to change and, after 'then', what follows.",
    "cost": "Of the actions that the plan takes, weighted by the rules in force.",
    "score_after": "The model's score once the plan is carried out.",
    "broken_rules": "Features whose rules a non-causal plan breaks. Participants are not told.",
    "platform_id": "The recruiting platform's id, from the link.",
}
CONDITIONS: dict[Condition, str] = {
    "causal": "Causal plan",
    "non_causal": "Non-causal plan",
    "none": "No explanation",
    "causal_adjustable": "Causal plan, adjustable",
    "non_causal_adjustable": "Non-causal plan, adjustable",
}


def codebook(study: Study) -> pd.DataFrame:
    design = study.design
    lines = [
        ("study", "design", f"{'Within' if design.within else 'Between'} participants", ""),
        ("study", "project", "The SHA-256 of the frozen project file", study.project_key),
    ]
    for name, meaning in COLUMNS.items():
        files = ", ".join(f"{file}.csv" for file, columns in FILES.items() if name in columns)
        lines.append(("column", name, meaning, f"In {files}"))
    lines += [("question", x.name, x.text, _details(x)) for x in design.questions]
    lines += [("condition", name, CONDITIONS[name], "") for name in design.conditions]
    lines += [
        ("case", study.case_name(number), case.plans[kind].text, f"Its {kind} plan")
        for number, case in enumerate(study.cases)
        for kind in design.plans_needed
    ]
    lines += [("text", x, getattr(design, x), "") for x in ("consent", "instructions", "debrief")]
    return pd.DataFrame(lines, columns=["entry", "name", "meaning", "details"]).set_index("entry")


def _details(question: Question) -> str:
    scale = f"1 ({question.low}) to {question.points} ({question.high})"
    answers = {
        "rating": scale,
        "attention": f"{scale}, of which {question.expected} passes",
        "options": " | ".join(question.options),
        "choice": "causal or non_causal",
        "text": "free text",
    }
    notes = [", optional"] * (not question.required) + [", only with a plan"] * question.needs_plan
    return f"Stage {question.stage}{''.join(notes)}: {answers[question.kind]}"
