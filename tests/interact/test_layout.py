from signals_app.synthesis.constellation import Fragment
from signals_app.synthesis.layout import build_layout

FRAGMENTS = [
    Fragment("a", "She sang in the car.", "Ann"),
    Fragment("b", "She sang in the car. Loudly.", "Bo"),
]


def build_text(text, **more):
    sections = {"signal_description": text}
    return build_layout(sections, FRAGMENTS, lambda f, _: f.id, **more)["signal_description"]


def list_runs(text):
    return [[(run.text, run.faults, run.address) for run in block.runs] for block in text.blocks]


def test_block_quotation_must_end_its_sentence():
    text = build_text("Ann says: “She sang” … Bo says: “in the car” and no more.")
    assert [block.is_quotation for block in text.blocks] == [False, True, False]
    assert list_runs(text)[1] == [("“She sang”", "", "a"), (" …", "", "")]


def test_unmatched_quotation_has_no_link():
    assert list_runs(build_text("Ann says: “She danced.”")) == [
        [("Ann says: “She danced.”", "", "")]
    ]


def test_finding_may_overlap_a_quotation():
    finding = {"field": "signal_description", "category": "arc", "start": 7, "end": 18}
    assert list_runs(build_text("🙂 “She sang” later.", findings=[finding])) == [
        [
            ("🙂 ", "", ""),
            ("“She ", "", "a"),
            ("sang”", "arc", "a"),
            (" later", "arc", ""),
            (".", "", ""),
        ]
    ]


def test_ambiguous_quotation_links_to_named_contributor():
    text = build_text("Ann says: “She sang.” Bo says: “She sang.” And further on: “in the car.”")
    assert [block.runs[0].address for block in text.blocks if block.is_quotation] == list("abb")


def test_unquoted_support_is_listed():
    support = [{"field": "signal_description", "fragment_id": id} for id in ("b", "a", "gone")]
    text = build_text("She was heard singing, “loudly”.", support=support)
    assert [citation.address for citation in text.also_from] == ["a"]
