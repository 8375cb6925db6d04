import json
from dataclasses import replace

import pytest

from ceils_core import InputError, Rule
from ceils_core.project.table import Table
from ceils_core.sharing.links import Links
from tests.people import KEY, bank, give_link


def copies(workspace):
    return list((workspace / "links").glob("*.ceils"))


def test_a_link_holds_only_what_the_model_reads_of_its_row(workspace):
    link = Links().find(give_link().token)
    assert (workspace / "links").stat().st_mode & 0o077 == 0
    assert len(bytes.fromhex(link.token)) == 16
    assert list(link.row) == ["group", "income", "savings", "rating"]
    assert link.row[["income", "savings"]].to_numpy().tolist() == [[31, 23]]


def test_links_share_a_frozen_copy_that_goes_with_the_last_of_them(workspace):
    project, fit = bank()
    first, second = give_link(0), give_link(1)
    with_others = replace(project, applicants=Table(project.data.head(3)))
    third = Links().create(KEY, with_others, fit, project.data.head(1), "new")
    assert len(copies(workspace)) == 1
    changed = project.with_rule("income", Rule("immutable"))
    other = Links().create(KEY, changed, fit, project.data.head(1), "again")
    assert len(copies(workspace)) == 2
    assert Links().open_snapshot(first.snapshot)[0].active_rules["income"] == Rule()

    Links().revoke(first.token, third.token, other.token)
    assert Links().listed() == ([second], {})
    assert len(copies(workspace)) == 1
    Links().revoke(second.token)
    Links().mark(second.token, "income", "hard")
    assert list((workspace / "links").iterdir()) == []


@pytest.mark.parametrize(
    "spoil", [str.upper, lambda x: x[:-1], "../links/{}".format, "{}\n".format]
)
def test_only_the_very_token_finds_a_link(spoil):
    assert Links().find(spoil(give_link().token)) is None


@pytest.mark.parametrize(
    ("change", "fault"), [({"format": 2}, "newer CEILS Studio"), ({"frozen": "../x"}, "damaged")]
)
def test_an_unreadable_link_is_named_and_keeps_its_copy(workspace, change, fault):
    bad, good = give_link(), give_link(1)
    path = workspace / "links" / f"{bad.token}.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=fault):
        Links().find(bad.token)
    Links().revoke(good.token)
    assert list(Links().listed()[1]) == [bad.token]
    assert len(copies(workspace)) == 1
