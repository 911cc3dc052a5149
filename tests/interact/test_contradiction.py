import pytest

from tests.interact.constellations import (
    compose_quotes,
    join_texts,
    make_constellation,
    make_fragment,
)


def get_basis(signal, query=""):
    metadata = compose_quotes(signal, query=query).metadata
    assert metadata["contradiction_detected"] == bool(metadata["contradiction_basis"])
    return [(one["rule"], sorted(one["fragment_ids"])) for one in metadata["contradiction_basis"]]


def pair(label, first, second):
    return make_constellation(
        label, make_fragment(first, "sister", year=1971), make_fragment(second, "son", year=2004)
    )


@pytest.mark.parametrize(
    ("link", "effect", "rules"),
    [
        ("complicates", None, ["complicates"]),
        ("amplifies", "fragments", ["fragments"]),
        ("complicates", "fragments", ["complicates", "fragments"]),
        ("amplifies", "flattens", []),
    ],
)
def test_link_marks_a_contradiction(link, effect, rules):
    signal = make_constellation(
        "her garden", "Dahlias.", make_fragment("Weeds.", link=link, effect=effect)
    )
    assert get_basis(signal) == [(rule, ["1"]) for rule in rules]


@pytest.mark.parametrize(
    ("label", "first", "second"),
    [
        ("how she decided", "She decided things instantly.", "She agonised over every choice."),
        ("how he spoke", "He never talked about the war.", "He told us war stories every night."),
        ("his temper", "You could hear him shouting next door.", "Nothing rattled him."),
        ("her looks", "She had blue eyes.", "I remember her big brown eyes."),
        ("the wedding", "They married in 1952.", "Their wedding was in 1954."),
        ("the navy", "He served seven years.", "He was in the navy for nine years."),
    ],
)
def test_opposite_accounts_diverge(local_models, label, first, second):
    assert get_basis(pair(label, first, second)) == [("divergent_registers", ["0", "1"])]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("She grew dahlias.", "She kept bees."),
        ("She never hesitated.", "She was always decisive."),
        ("She never stopped singing.", "She sang all day."),
        ("She never smoked, drank or swore.", "She never drank."),
    ],
)
def test_another_topic_author_or_decade_is_no_contradiction(local_models, first, second):
    assert get_basis(pair("her ways", first, second)) == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("Did your brother serve?", "He did go."), ("Did he serve?", "No, he never went.")),
        (("Did he drink?", "He drank every night."), ("Did he drink?", "He never drank.")),
        (("", "My father drank every night."), ("", "My father never drank.")),
        (("", "He drank every night."), ("", "She never drank.")),
    ],
)
def test_passages_about_different_people_do_not_diverge(local_models, first, second):
    fragments = (
        make_fragment(a, name=name, prompt=q) for name, (q, a) in [("Al", first), ("Bo", second)]
    )
    assert get_basis(make_constellation("the war years", *fragments)) == []


def test_answer_is_judged_with_its_question(local_models):
    asked = make_fragment("No, never.", name="Ann", prompt="Did he drink?")
    signal = make_constellation(
        "his habits", asked, make_fragment("He drank every night.", name="Bo")
    )
    assert get_basis(signal) == [("divergent_registers", ["0", "1"])]


@pytest.mark.parametrize("mode", ["ask_score", "ask_position"])
def test_divergence_within_one_contributor_is_labelled(local_models, mode):
    said = (make_fragment(text, name="Bo") for text in ("She loved cooking.", "She hated cooking."))
    text = join_texts(compose_quotes(make_constellation("her cooking", *said), mode).sections)
    assert "both from Bo" in text


def test_only_expresses_fragments_diverge(local_models):
    signal = make_constellation(
        "her cooking", "She loved cooking.", make_fragment("She hated cooking.", link="amplifies")
    )
    assert get_basis(signal) == []


def test_query_hides_no_divergence(local_models):
    others = [f"The {plant} in her garden won prizes." for plant in ("beans", "roses", "leeks")]
    signal = make_constellation("her ways", *others, "She loved cooking.", "She hated cooking.")
    assert ("divergent_registers", ["3", "4"]) in get_basis(signal, "garden")
    assert "She hated cooking." in join_texts(
        compose_quotes(signal, "ask_position", "garden").sections
    )


def test_dissent_checked_is_false_without_nli_model():
    composition = compose_quotes(pair("her cooking", "She loved cooking.", "She hated cooking."))
    assert composition.metadata["dissent_checked"] is False
    assert "could not be looked for" in composition.sections["signal_description"]


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ("They called him a loner, and I suppose that fits him. He was a very quiet boy.", True),
        ("His brother was another matter. He was a very quiet boy.", False),
        ("He was a very quiet boy. That was the story, but it was a lie: he was loud.", False),
    ],
)
def test_sentence_of_a_long_passage_is_judged_in_context(local_models, ending, expected):
    filler = "The house stood at the end of a lane, behind the mill and the old coal yard. " * 4
    signal = pair("how quiet he was", "He was very loud and demanding.", filler + ending)
    assert bool(get_basis(signal)) == expected
