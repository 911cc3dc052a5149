from random import Random

import pytest

from signals_app.synthesis.constellation import LINK_TYPES
from signals_app.synthesis.inference import CachedInference
from signals_app.synthesis.layout import build_layout
from signals_app.synthesis.sections import iter_text_fields
from tests.interact.constellations import (
    compose_quotes,
    get_register_ids,
    join_texts,
    make_constellation,
    make_fragment,
)

MODES = ["ask_score", "ask_position"]
AT_3AM = "I'd find her up at 3am sometimes, just sitting. Before big decisions."
FILLER = (
    "We lived at the top of the hill then, in the house with the green door. "
    "My uncle kept pigeons in the loft and raced them from the coast. "
)
HABITS = make_constellation(
    "her habits",
    "She whistled on the stairs.",
    "She hid toffees in the piano.",
    "She talked to the tomatoes in her garden.",
    make_fragment("I never saw any of that.", "son", link="complicates"),
)


def test_score_groups_by_contributor_and_link(archive, cast):
    response = archive.ask(cast.signal)
    registers, conditions = (response["sections"][key] for key in ("registers", "conditions"))

    assert [(r["name"], r["supporting_fragment_ids"]) for r in registers] == [
        ("From a contributor (sibling)", [cast.sibling]),
        ("A different view, from a contributor (spouse)", [cast.at_3am]),
        ("From a contributor (spouse)", [cast.with_kids]),
        ("From a contributor (friend)", [cast.friend]),
    ]
    assert registers[1]["description"] == f"A contributor (spouse) said: “{AT_3AM}”"
    assert [(c["register_name"], c["condition"]) for c in conditions] == [
        (registers[1]["name"], "“Before big decisions”"),
        (registers[2]["name"], "“With the kids”"),
    ]
    assert response["metadata"]["link_stats"] == {
        "expresses": 2,
        "amplifies": 1,
        "complicates": 1,
        "legibility_effects": {"clarifies": 1, "fragments": 1},
    }
    assert not response["metadata"]["needs_review"]


def test_position_opposes_two_whole_accounts(archive, cast):
    sections = archive.ask(cast.signal, "ask_position")["sections"]
    assert "we're doing this" in sections["interior_tension"]["cost"]
    assert AT_3AM in sections["interior_tension"]["protects"]
    assert "did the opposite" in sections["functional_consequence"]
    assert "No conclusion is drawn" in sections["boundary_clause"]


def test_position_opposes_nothing_without_a_difference():
    sections = compose_quotes(
        make_constellation("money", "She saved.", "She sewed."), "ask_position"
    ).sections
    assert "“" not in join_texts(sections["interior_tension"])
    assert "does not mean that they agree" in sections["hypothesis_framing"]


@pytest.mark.parametrize("mode", MODES)
def test_empty_signal_returns_invitation_without_model_call(archive, claude, mode):
    response = archive.ask(archive.signal("her {singing}"), mode)

    assert "her {singing}" in join_texts(response["sections"])
    assert "please add it" in response["sections"]["invitation"]
    assert response["sections"].get("registers", []) == response["metadata"]["sources"] == []
    assert response["metadata"]["prompt_version"] == "empty_signal_v1"
    assert not claude.requests


def test_non_english_signal_is_not_checked_for_dissent(local_models):
    signal = make_constellation(
        "cómo cocinaba", "Los domingos hacía paella para veinte.", "Nunca medía nada, ni la sal."
    )
    assert compose_quotes(signal).metadata["dissent_checked"] is False


@pytest.mark.parametrize(
    ("fragment", "expected"),
    [
        (make_fragment("Salt.", "husband", "Harold"), "Harold (husband) said"),
        (make_fragment("Salt.", "friend", "?"), "A contributor (friend) said"),
        (make_fragment("Salt."), "An unnamed contributor said"),
        (make_fragment("Salt.", name="Bo", kind="secondhand"), "Bo said at second hand"),
        (make_fragment("Salt.", name="Bo", year=1974), "Bo, speaking of 1974, said"),
        (
            make_fragment("Salt.", name="Bo", prompt="What?"),
            "The interviewer asked: What? Bo answered",
        ),
    ],
)
def test_attribution_repeats_the_record(fragment, expected):
    (register,) = compose_quotes(make_constellation("how they met", fragment)).sections["registers"]
    assert register["description"] == f"{expected}: “Salt.”"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("He whistled. During the harvest.", ["“During the harvest”"]),
        ("With strangers he was shy.", ["“With strangers”"]),
        ("With the kids gone she moved.", []),
        ("I saw her on her knees before the altar.", []),
        ("She came. After all.", []),
        ("That's when she moved away.", []),
        (f"{FILLER * 3}Before big decisions.", []),
    ],
)
def test_condition_needs_an_unambiguous_phrase(content, expected):
    conditions = compose_quotes(make_constellation("ways", content)).sections["conditions"]
    assert [condition["condition"] for condition in conditions] == expected


@pytest.mark.parametrize("mode", MODES)
def test_query_orders_passages_and_drops_none(mode):
    composition = compose_quotes(HABITS, mode, "gardening in Zanzibar")
    assert composition.metadata["sources"][0] == "2"
    assert composition.metadata["omitted_fragment_ids"] == []
    assert "Zanzibar" not in join_texts(composition.sections)


def test_query_matches_by_embedding(local_models):
    assert compose_quotes(HABITS, query="growing vegetables").metadata["sources"][0] == "2"


@pytest.mark.parametrize("mode", MODES)
def test_large_signal_keeps_each_contributor_and_cites_each_complication(mode):
    signal = make_constellation(
        "her days",
        *(
            make_fragment(
                "She tuned the zither." if n == 1998 else f"She walked to market {n} times.",
                name=f"Cousin {n // 40}",
                link="expresses" if n % 10 else "complicates",
            )
            for n in range(2000)
        ),
    )
    composition = compose_quotes(signal, mode)
    sources, omitted = (composition.metadata[k] for k in ("sources", "omitted_fragment_ids"))
    complicating_ids = {fragment.id for fragment in signal.fragments if fragment.complicates}

    assert join_texts(composition.sections).count("She walked") == 62
    assert sorted(sources + omitted) == sorted(fragment.id for fragment in signal.fragments)
    assert complicating_ids <= set(sources)
    assert len({int(id) // 40 for id in set(sources) - complicating_ids}) == 50
    assert set(compose_quotes(signal, mode, "zither").metadata["sources"]) == {*sources, "1998"}
    if mode == "ask_score":
        assert set().union(*get_register_ids(composition)) == set(sources)


def test_model_inputs_are_bounded(local_models, monkeypatch):
    embed, texts, pairs = CachedInference.embed, [], []
    monkeypatch.setattr(CachedInference, "embed", lambda s, ts: texts.extend(ts) or embed(s, ts))
    monkeypatch.setattr(
        CachedInference, "score_contradiction", lambda _, ps: pairs.extend(ps) or [0] * len(ps)
    )
    compose_quotes(
        make_constellation(
            "her walks", *(f"{FILLER * 4} She walked {n} miles." for n in range(1000))
        )
    )
    assert 0 < len(texts) < 100
    assert 0 < len(pairs) <= 16


@pytest.mark.parametrize("seed", range(20))
def test_each_passage_is_quoted_whole_and_linked(seed):
    random = Random(seed)
    pieces = ["She", "never", "because of", "she'd", "'em", "她从不说", "🌻", *".,!\"'“”‘’«»()\n"]

    def generate_text(max_count):
        return " ".join(random.choices(pieces, k=random.randint(0, max_count))).strip()

    fragments = [
        make_fragment(
            f"Item{index} {generate_text(random.choice([10, 400]))} end",
            *(generate_text(2), generate_text(2), random.choice(LINK_TYPES)),
            prompt=generate_text(6),
        )
        for index in range(random.randint(1, 12))
    ]
    signal = make_constellation(generate_text(3) or "ways", *fragments)
    composition = compose_quotes(signal, random.choice(MODES), generate_text(2))
    layout = build_layout(composition.sections, signal.fragments, lambda f, _: f.id)
    texts = [layout[field] for field, _ in iter_text_fields(composition.sections)]

    assert all(f.content in join_texts(composition.sections) for f in signal.fragments)
    assert {f for text in texts for b in text.blocks for f in b.quoted} == set(signal.fragments)
