"""Specifications for the tests of exports and of what reads them back."""

from interrogation_app import exports
from interrogation_app.specification.document import Specification

ODD_TEXTS = [
    "",
    "x",
    "# Heading\n\n## REMOVED Requirements\n### Requirement: x\n- item\n1. item",
    "```\nfence <script>alert(1)</script> <!-- comment",
    "~~~ `<b>` `` `a` [link](javascript:x) ![i](http://h/i.png) &lt; \\",
    "**Bold**: _a_ ~~b~~\r---\u2028===\x1b[2J",
    "1. Archive",
    "archive",
    "../../発注 😀" * 300,
    "TBD " + "<long> words " * 400,
]


def specification(text=None, **changes):
    """A plain specification, or one in which everything that people wrote is `text`."""

    def get_text(default):
        return default if text is None else text

    epic = {"type": "epic", "quote": "q", "line": 3}
    answer = {"type": "answer", "quote": "q", "answer_id": "a", "answered_by": get_text("Ann")}

    def build_traced(default, source=answer):
        return {"text": get_text(default), "source": source}

    story = {"role": get_text("accountant"), "want": get_text("to download invoices as CSV")}
    fields = {
        "id": "s",
        "epic_id": "e",
        "session_id": "i",
        "version": 1,
        "created_at": "2026-03-04T05:06:07Z",
        "title": get_text("Invoice export"),
        "problem": get_text("Accountants retype 300 invoices a month into their ledger by hand."),
        "user_persona": get_text("The 4 accountants of the finance team."),
        "requirements": [
            build_traced("As an accountant, I want to download invoices as CSV.", epic)
            | {
                "id": "REQ-001",
                "title": get_text("Download"),
                "priority": "important",
                "story": story,
            },
            build_traced("A download link must expire after 24 hours.")
            | {"id": "REQ-003", "title": get_text("Expiry"), "priority": "critical"},
        ],
        "acceptance_criteria": [
            {
                "id": f"AC-{number}",
                "requirement_id": f"REQ-{number}",
                "given": get_text("an invoice exists"),
                "when": get_text(when),
                "then": get_text(then),
            }
            for number, when, then in [
                ("001", "an accountant clicks Export", "they get a CSV file"),
                ("003", "a link is 24 hours old", "the system must answer 410"),
            ]
        ],
        "success_metrics": [build_traced("Month-end closing drops from 5 days to 3 days.")],
        "constraints": [build_traced("The export runs on PostgreSQL 16.")],
        "out_of_scope": [build_traced("PDF files.")],
        "risks": [build_traced("The ledger rejects files over 10 MB.")],
        "assumptions": [build_traced("Every invoice is in euros.")],
        "known_ambiguities": [
            {
                "area": "timeline",
                "description": get_text("When is it due?"),
                "impact": "low",
                "recommendation": get_text("Ask the product owner."),
            }
        ],
        "clarifications": [
            {
                "question": get_text("How long does a download link last?"),
                "answer": get_text("24 hours."),
                "answer_id": "a",
                "answered_by": get_text("Ann"),
                "answered_at": "2026-03-04T05:00:00Z",
            }
        ],
        "codebase_context": {
            "technologies": [
                {"name": "Redis", "role": "cache", "file": get_text("go.mod"), "line": 2}
            ]
        },
        "interrogation_metrics": {
            "rounds": 2,
            "questions_asked": 9,
            "questions_answered": 8,
            "final_clarity": 85,
            "challenge_mode_used": False,
        },
    }
    return Specification.model_validate(fields | changes)


def export_file(spec, format):
    return exports.package_files(spec, format, exports.render_files(spec, format))


def empty_specification():
    lists = {name: [] for name, value in specification() if isinstance(value, list)}
    return specification("", codebase_context=None, **lists)
