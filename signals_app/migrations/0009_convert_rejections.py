"""Exclude each fragment that a rejected sentence quoted. The synthesis itself stays rejected."""

import hashlib
import json
import unicodedata
from collections.abc import Iterator

import regex
from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Q

# A frozen copy of the normalization that the digests were computed with.
TOKEN = regex.compile(
    r"[\p{S}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}]\p{M}*"
    r"|[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}]|(?<=\d)\.(?=\d))*(?i:['’](?:s|t|d|m|ll|re|ve)\b)?"
)
ACCENT = regex.compile(r"(?=\p{M})[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670\ufe00-\ufe0f]")
FOLDING_TABLE = str.maketrans(dict(zip("øłđðħıæœ'’", [*"olddhi", "ae", "oe", "", ""], strict=True)))
QUOTATION = regex.compile(r"“(.+?)”|‘(.+?)’(?!\w)|\\\"(.+?)\\\"")
CLAUSE_BOUNDARY = regex.compile(r"(?<=[.!?;:,…][\"”’']?\s|[\n。！？])")
LIST_OPENINGS = ("listed by who gave them, without comment", "accounts are only set beside one")


def normalize_text(text: str) -> str:
    text = ACCENT.sub("", unicodedata.normalize("NFKD", text.replace("…", " "))).casefold()
    tokens = TOKEN.findall(unicodedata.normalize("NFC", text))
    return " ".join(tokens).translate(FOLDING_TABLE)


def hash_quotation(normalized_text: str) -> str:
    return hashlib.sha256(f"“{normalized_text}”".encode()).hexdigest()[:20]


def iter_clause_digests(text: str) -> Iterator[str]:
    """Yield the digest of every run of clauses, which is what the quotes engine could quote."""
    clauses = list(filter(None, map(normalize_text, CLAUSE_BOUNDARY.split(text))))
    for start in range(len(clauses)):
        for end in range(start + 1, len(clauses) + 1):
            yield hash_quotation(" ".join(clauses[start:end]))


def convert_rejections(apps: Apps, schema_editor: object) -> None:
    syntheses = apps.get_model("signals_app", "Synthesis").objects
    fragments = apps.get_model("signals_app", "Fragment").objects
    exclusions = apps.get_model("signals_app", "Exclusion").objects
    for synthesis in syntheses.filter(review_state="rejected", is_example=False):
        signal_id = synthesis.signal.merged_into_id or synthesis.signal_id
        # The type checker knows only the current model, which lacks this field.
        digests = set(synthesis.rejected_sentences)  # type: ignore[attr-defined]
        metadata = synthesis.metadata
        sections = json.dumps(synthesis.sections, ensure_ascii=False)
        # A digest has a mode prefix if the whole synthesis was rejected.
        is_whole = not digests or any(":" in digest for digest in digests)
        # Rejecting the plain list of quotations rejected the quotations themselves.
        is_list = is_whole and any(opening in sections for opening in LIST_OPENINGS)
        excluded_ids = {
            item["fragment_id"]
            for item in metadata.get("support", [])
            if is_list or hash_quotation(normalize_text(item["quotation"])) in digests
        }
        matches = QUOTATION.findall(sections)
        quotations = [normalize_text("".join(groups)) for groups in matches]
        rejected = [f" {text} " for text in quotations if hash_quotation(text) in digests]
        # A withdrawal may have emptied the synthesis, so its signal's fragments are searched too.
        candidates = fragments.filter(
            Q(links__signal=signal_id) | Q(pk__in=list(synthesis.fragment_versions))
        )
        for fragment in candidates.distinct() if digests else ():
            for text in [fragment.content, *(v.content for v in fragment.past_versions.all())]:
                if any(each in f" {normalize_text(text)} " for each in rejected) or (
                    not digests.isdisjoint(iter_clause_digests(text))
                ):
                    excluded_ids.add(str(fragment.pk))
        for fragment_id in excluded_ids:
            exclusions.get_or_create(signal_id=signal_id, fragment_id=fragment_id)
            syntheses.filter(signal=signal_id).update(stale=True)


class Migration(migrations.Migration):
    dependencies = [("signals_app", "0008_exclusions")]

    operations = [migrations.RunPython(convert_rejections, migrations.RunPython.noop)]
