"""What no plan should touch: protected traits, the past, other people and circumstances."""

import re
from collections.abc import Collection

from ceils_core.analysis.guesses.evidence import phrase, says
from ceils_core.analysis.guesses.guess import FIXED, Guess

PROTECTED = (
    r"age|sex|gender|male|female|race|ethnic\w*|religio\w+|nationality|citizen\w*|foreign|native"
    r"|disab\w+|birth\w*|born|marital|marriage|married|divorced|widowed|depend[ae]nts|children|kids"
    r"|pregnan\w+|veteran|romantic|^relationship$|personal status|height"
    r"|hispan\w*|latin[oax]|asian|caucasian|^(is )?(non ?)?(black|white)$|(first|last|sur) ?name"
)
OTHER_PEOPLE = (
    r"mother\w*|father\w*|parent\w*|guardian|spouse|partner|sibling\w*|fam|family|fam(size|sup|rel)"
    r"|co ?applicant\w*|co ?borrower|co ?signer|guarantors?|household|manager"
)
PAST = (
    r"previous\w*|prev|priors?|past|history|hist|ever|last|former\w*|since|original|initial"
    r"|failures|nursery|childhood|default\w*|delinq\w*|delq|late|missed|bankrupt\w*|derog\w*"
    r"|inq|[ie]nquir\w+|arrests?|convictions?|accidents|reason|worked"
)
CIRCUMSTANCE = (
    r"campaign|contacts?|contacted|calls?|channel|pdays|poutcome|branch|purpose|^school$"
    r"|region|state|country|city|geography|zip|postcode|^address$|(property|residential) area"
    r"|euribor|inflation|gdp|unemployment rate|(price|conf) (idx|index)"
    r"|^(?!.*\b(per|a)\b)(\w+ ){0,2}(month|day|weekday|year|quarter|season|date)( of \w+)?$"
)
REASONS = {
    OTHER_PEOPLE: "about other people",
    PROTECTED: "protected or personal",
    PAST: "in the past",
    CIRCUMSTANCE: "a circumstance, not the person's choice",
}


def fixed_guess(name: str, names: Collection[str], target: str) -> Guess | None:
    reason = next((reason for words, reason in REASONS.items() if says(name, words)), None)
    if _is_a_parents(name, names):
        reason = REASONS[OTHER_PEOPLE]
    elif _is_earlier_outcome(name, target):
        reason = REASONS[PAST]
    elif phrase(name) == "duration" and any(says(x, "campaign|contact|call") for x in names):
        reason = REASONS[CIRCUMSTANCE]  # The length of a call, where it is otherwise a loan's.
    return Guess("fixed", (name,), reason, rules={name: FIXED}) if reason else None


def _is_a_parents(name: str, names: Collection[str]) -> bool:
    """As with Mjob and Fjob."""
    rest = str(name)[1:].lower()
    initials = {str(x)[0].lower() for x in names if str(x)[1:].lower() == rest}
    return len(rest) > 2 and str(name)[0].lower() in "mf" and {"m", "f"} <= initials


def _is_earlier_outcome(name: str, target: str) -> bool:
    """As G1 is to G3. Names such as x1 and "column 1" only count the columns."""
    ours, theirs = (re.fullmatch(r"(\D+) (\d+)", phrase(x)) for x in (name, target))
    if not ours or not theirs or says(name, r"col\w*|[acfvx]|var\w*|feature|attr\w*|field"):
        return False
    return ours[1] == theirs[1] and int(ours[2]) < int(theirs[2])
