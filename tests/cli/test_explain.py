from tests import reference_page


def test_explain_shows_the_formula_settings_needs_and_plugin(command):
    out = command("explain", "log_loss(cv=3)").out
    for words in (
        "from the plugin risk of fourfold",
        "loses −ln p",
        "cv=3",
        "'cheapest' or 'best'",
        "Needs probabilities.",
    ):
        assert words in out


def test_explain_shows_the_parts_of_a_named_system(command):
    assert "--feature-criterion wilks\n" in command("explain", "quick").out
    assert "--discriminant-criterion thrifty\n" in command("explain", "default").out


def test_a_misspelt_name_gets_the_nearest(command):
    code, _, err = command("explain", "wilkes")
    assert (code, 'Did you mean "wilks"' in err) == (2, True)


def test_the_reference_is_made_from_the_present_docstrings():
    assert reference_page.PATH.read_text() == reference_page.text(), "Run python -m tests.reference_page"
