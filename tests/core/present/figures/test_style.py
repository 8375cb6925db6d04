from ceils_core.present.figures.style import named_ticks


def test_a_long_name_is_wrapped_and_stays_text():
    ticks = named_ticks(["months since the most <recent> inquiry, in $", 3.0])["ticktext"]
    assert ticks == ["months since the most &lt;recent&gt; <br>inquiry, in &#36;", "3"]
