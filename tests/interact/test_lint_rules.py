import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from signals_app.lint import CATEGORIES, Evidence, Finding, lint

HIP = "He slept downstairs because of his bad hip."


def categories(text, *evidence, mode="ask_score"):
    return {finding.category for finding in lint(text, evidence, mode)}


@pytest.mark.parametrize(
    ("category", "text"),
    [
        ("causal", "because of the weight of responsibility"),
        ("causal", "Her caution sprang from an early loss."),
        ("causal", "Guilt kept him at the bedside."),
        ("causal", "She hummed to hide her nerves."),
        ("causal", "No fragment says so, but she left because of him."),
        ("causal", "The flood put an end to the visits."),
        ("causal", "The fall is what stopped her."),
        ("causal", "She stayed home rather than face them."),
        ("romanticizing", "He left the village a kinder place."),
        ("averaging", "He combined a loud voice with a timid nature."),
        ("causal", "Had the shop survived, she would have stayed."),
        ("arc", "over time she became more decisive"),
        ("arc", "He grew into a listener."),
        ("arc", "OVER\nTIME he spoke."),
        ("romanticizing", "this shows her strength"),
        ("romanticizing", "He was the rock of the family."),
        ("romanticizing", 'A friend says, "Beautiful, all of it."'),
        ("averaging", "she was decisive but thoughtful"),
        ("averaging", "He was both proud and meek."),
        ("averaging", "She is remembered as warm yet distant."),
        ("hedging", "It seems like she knew."),
        ("hedging", "He must’ve known."),
    ],
)
def test_a_fault_is_found_in_its_own_category_alone(category, text):
    assert categories(text) == {category}


@pytest.mark.parametrize(
    "text",
    [
        "Richard and both sisters recall the hat.",
        "Grace remembers the extra-strength mints.",
        "In May 1988 he drove her to the station.",
        "The rent was due to be paid on Friday.",
        "No fragment says whether she changed over time.",
        "The registers are listed apart because they differ.",
        "Her son found her strict but fair.",
        "She was patient with animals but short with people.",
        "She balanced the books and tested the strength of the shelf.",
        "He bought the paint but never opened it.",
        "",
    ],
)
def test_innocent_wording_passes_with_no_evidence(text):
    assert lint(text) == []


def test_findings_give_their_place_in_reading_order():
    assert lint("😀 İt’s perhaps due to rain.") == [
        Finding("hedging", 7, 14, "perhaps"),
        Finding("causal", 15, 21, "due to"),
    ]


@pytest.mark.parametrize("marks", ['""', "''", "“”", "‘’", "«»", "„“", ("« ", " »")])
def test_a_quotation_passes_only_if_a_fragment_holds_it(marks):
    text = f"{marks[0]}Maybe she’d mellowed{marks[1]}"
    assert categories(text, "Well, maybe she'd mellowed.") == set()
    assert categories(text, "Maybe so.", "She'd sing.") == {"hedging", "arc"}


def test_a_quotation_may_be_nested_or_shortened():
    said = "She'd say 'maybe' and then, on Sundays, she probably went."
    assert categories("“She'd say 'maybe' and … she probably went.”", said) == set()


def test_words_between_two_quotations_are_not_quoted():
    assert categories('"He ran" because "she called"', "He ran.", "She called.", HIP) == {"causal"}


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("His sore hip was why he slept downstairs.", set()),
        ("Owing to his hip, he slept downstairs.", set()),
        ("He slept downstairs because of her snoring.", {"causal"}),
        ("His wife says he slept downstairs out of guilt.", {"causal"}),
        ("He gave up chapel because of his bad hip.", {"causal"}),
        ("His hip was bad because he slept downstairs.", {"causal"}),
    ],
)
def test_a_cause_passes_only_for_the_effect_that_a_fragment_gives_it(text, found):
    assert categories(text, HIP, "He gave up chapel.") == found


def test_two_facts_side_by_side_are_not_a_cause():
    text = "He slept downstairs because of his bad hip."
    assert categories(text, "He had a bad hip. He slept downstairs.") == {"causal"}


def test_a_cause_is_found_deep_in_a_long_fragment_among_many():
    others = [f"He slept through lecture {number}." for number in range(500)]
    long_fragment = "We picked plums all day. " * 300 + HIP
    assert categories("His hip is why he slept downstairs.", *others, long_fragment) == set()


def test_a_report_passes_only_if_the_contributor_made_that_remark():
    text = "Her friend says she eventually sold the piano."
    assert categories(text, "In the end she sold the piano.") == set()
    assert categories(text, "She sold the piano.") == {"arc"}


def test_a_word_counts_against_a_sentence_only_where_nothing_supports_it():
    text = "Her devotion was there at every visit."
    assert categories(text, "She came on Mondays.") == {"romanticizing"}
    assert categories(text, "You saw her devotion at every visit.") == set()


def test_a_cue_may_end_its_sentence():
    assert lint("She was brave.", ["He is brave."]) == [
        Finding("romanticizing", 0, 13, "She was brave")
    ]


@pytest.mark.parametrize("verb", ["may", "might", "could"])
def test_conditional_verbs_belong_to_a_position(verb):
    text = f"The certainty {verb} have cost her sleep."
    assert categories(text) == {"hedging"}
    assert categories(text, mode="ask_position") == set()


@pytest.mark.parametrize("hedge", ["Probably", "Maybe", "Perhaps", "It seems like"])
def test_the_forbidden_hedges_belong_to_no_mode(hedge):
    assert categories(f"{hedge} it cost her sleep.", mode="ask_position") == {"hedging"}


PIECES = ["because", "so", "she was", "kind", "but", "maybe", "over time", "rich", "n't", "İ", "\0"]
PIECES += ["\ud800", "says", "fear", "made her", ",", ".", "…", '"', "'", "“", "”", "[", "]", "\n"]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map(" ".join)


@given(texts, st.lists(texts, max_size=3))
def test_any_text_gives_findings_that_point_into_it(text, fragments):
    findings = lint(text, fragments)
    assert findings == lint(text, Evidence(fragments))
    for finding in findings:
        assert finding.category in CATEGORIES
        assert finding.text == text[finding.start : finding.end] != ""


@given(texts)
@example("He was 6” tall, maybe more")
@example("Maybe she said “go")
def test_a_fragment_quoted_whole_passes_whatever_marks_it_holds(fragment):
    assert lint(f"A friend: “{fragment}”", [fragment]) == []
