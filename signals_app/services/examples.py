"""The example signal, and four faulty syntheses of it for staff to try reviewing."""

import uuid
from dataclasses import asdict

from core.accounts import Caller
from signals_app.formats.entries import Entries
from signals_app.formats.rows import ParseState
from signals_app.lint import lint
from signals_app.models import Signal, Synthesis
from signals_app.services.citations import load_constellation
from signals_app.services.composition import Composition
from signals_app.services.fragment_import import import_fragments
from signals_app.services.interaction import build_synthesis
from signals_app.services.invalidation import build_redacted_sections, lock_archive, redact_metadata
from signals_app.services.signals import compute_name_key, create_signal, query_signals
from signals_app.synthesis.constellation import Constellation

LABEL = "how she decided"
DEFINITION = "How she came to a decision, and how others learned of it."
COLUMNS = ("content", "contributor_relation", "link_type", "legibility_effect")
FRAGMENTS = (
    ("She'd look at you and just say 'we're doing this'", "sibling", "expresses", "clarifies"),
    (
        "I'd find her up at 3am sometimes, just sitting. Before big decisions.",
        "spouse",
        "complicates",
        "fragments",
    ),
    (
        "With the kids she was certain. Always. Even when I knew she wasn't.",
        "spouse",
        "expresses",
        "",
    ),
    (
        "She asked me once what I thought — then did the opposite. But she'd asked.",
        "friend",
        "amplifies",
        "",
    ),
)
FAULTY_SENTENCES = (
    "She sat up at 3am because of the weight of responsibility.",
    "Over time she became more decisive.",
    "With the kids she was certain, and this shows her strength.",
    "She was decisive but thoughtful.",
)
EXAMPLE_NOTICE = "This is an example of a fault, put here to show the review queue."


def derive_example_signal_id(account_name: str) -> uuid.UUID:
    """The same on every installation, so that the README can name the demo's."""
    return uuid.uuid5(uuid.NAMESPACE_URL, f"soundings:{account_name}/{LABEL}")


def seed_examples(*, caller: Caller) -> None:
    signal_id = derive_example_signal_id(caller.account.username)
    with lock_archive(caller.account):
        # Invented fragments must never join a real signal that happens to have this label.
        namesakes = query_signals(caller.account).filter(name_key=compute_name_key("", LABEL))
        if (namesakes | Signal.objects.filter(pk=signal_id)).exists():
            return
        signal = create_signal(caller=caller, id=signal_id, label=LABEL, definition=DEFINITION)
        state = ParseState()
        for cells in FRAGMENTS:
            state.add("an example", dict(zip(COLUMNS, cells, strict=True), signal=LABEL))
        import_fragments(caller=caller, entries=Entries(state), restore=True)
        constellation, versions = load_constellation(signal)
        for sentence in FAULTY_SENTENCES:
            composition = _build_flagged_composition(sentence, constellation)
            example = build_synthesis(
                signal, Synthesis.Mode.ASK_SCORE, "", composition, constellation, versions
            )
            example.is_example = True
            example.save()


def _build_flagged_composition(sentence: str, constellation: Constellation) -> Composition:
    fragments = constellation.fragments
    findings = lint(sentence, [fragment.content for fragment in fragments])
    sections = build_redacted_sections(Synthesis.Mode.ASK_SCORE, sentence)
    metadata = redact_metadata({}) | {
        "engine": "example",
        "prompt_version": "ask_score_v1",
        "contradiction_detected": any(fragment.complicates for fragment in fragments),
        "sources": [fragment.id for fragment in fragments],
        "link_stats": constellation.link_stats(),
        "needs_review": bool(findings),
        "lint_findings": [{"field": "signal_description", **asdict(f)} for f in findings],
    }
    return Composition(sections | {"non_resolution_clause": EXAMPLE_NOTICE}, metadata)
