"""Ages and counters that grow by themselves."""

import pandas as pd

from ceils_core.analysis.guesses.evidence import says
from ceils_core.analysis.guesses.guess import Guess
from ceils_core.recourse.constraints.rules import Rule
from ceils_core.table.columns import is_numeric

UNITS = {
    "years": (r"years|yrs|year(?= since)", 1 / 12),
    "months": (r"months|mths|mos|m(?= since| in)|mo(?= sin)|month(?= since)", 1.0),
    "weeks": (r"weeks", 4.0),
    "days": (r"days|day(?= since)", 30.0),
}
ALWAYS_RUNS = r"age|since|tenure|seniority"
RUNS_WITH_A_UNIT = (
    r"(years|yrs|months|mths|m) (at|in|on|with)|employ\w+|experience|work\w*|service|history"
    r"|resid\w+|address|old\w*|customer|member\w*"
)
STANDS_STILL = r"age (at|when|of first)|per|education|school\w*|(last|past) \d+|group|band|term"
FEW_VALUES = 5  # So few are more likely the numbers of bands than amounts of time.


def clock_guess(cells: pd.Series) -> Guess | None:
    name = cells.name
    if not is_numeric(cells) or not cells.min() >= 0 or says(name, STANDS_STILL):
        return None
    unit = next((unit for unit, (words, _) in UNITS.items() if says(name, words)), None)
    word = says(name, ALWAYS_RUNS)
    if not (word or (unit and says(name, RUNS_WITH_A_UNIT))):
        return None
    if unit:
        reason = f"named as time that has passed, in {unit}"
    elif word == "age" and 15 <= cells.max() <= 125:
        unit, reason = "years", "an age, in years"
    elif word != "age" and cells.nunique() > FEW_VALUES and cells.max() <= 600:
        unit = "years" if cells.max() <= 50 else "months"
        reason = f"named as time that has passed, and in {unit} to judge by its size"
    else:
        return None
    return Guess("clock", (name,), reason, rules={name: Rule("clock", pace=UNITS[unit][1])})
