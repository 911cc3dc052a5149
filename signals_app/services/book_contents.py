"""Loading a book's themes, interviews and front matter, as readers may see them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from django.contrib.auth.models import User
from django.db.models import QuerySet

from signals_app.book.contents import FrontMatter, Interview, Theme
from signals_app.masks import Mask
from signals_app.models import BookSettings, Fragment, Signal, Source, Transcript
from signals_app.services.citations import to_published_fragment
from signals_app.services.rejections import load_rejections
from signals_app.services.syntheses import load_signal_content
from signals_app.synthesis import constellation
from signals_app.synthesis.analysis import analyze_constellation

# A shorter speaker label, such as "Q", is not a name.
MIN_INTERVIEWER_NAME_LENGTH = 3


def load_front_matter(account: User, mask: Mask, title: str, foreword: str) -> FrontMatter:
    """`title` and `foreword` override the stored ones if they are not empty."""
    stored = BookSettings.objects.filter(account=account).first() or BookSettings()
    notes = {mask.label(name).casefold(): mask(note) for name, note in stored.notes.items()}
    return FrontMatter(mask(title or stored.title), mask(foreword or stored.foreword), notes)


def load_theme(signal: Signal) -> Theme:
    passages, synthesis = load_signal_content(signal)
    analysis = analyze_constellation(passages, find_divergences=not load_rejections(signal).digests)
    if synthesis is None:
        return Theme(analysis, {}, is_model_written=False)
    return Theme(analysis, synthesis.sections, is_model_written=synthesis.engine != "quotes")


def iter_interviews(fragments: QuerySet[Fragment], mask: Mask) -> Iterator[Interview]:
    """Yield each source's fragments, then each contributor's fragments that have no source."""
    by_source, by_contributor = defaultdict(list), defaultdict(list)
    order = "source__name", "page", "line", "start_seconds", "created_at"
    for record in fragments.select_related("source").order_by(*order):
        fragment = to_published_fragment(record, mask)
        if record.source:
            by_source[record.source].append(fragment)
        else:
            name, relation = fragment.contributor
            by_contributor[name or relation].append(fragment)
    for source, turns in by_source.items():
        yield _build_interview(source, turns, mask)
    yield from (Interview(turns) for _, turns in sorted(by_contributor.items()))


def _build_interview(
    source: Source, fragments: Sequence[constellation.Fragment], mask: Mask
) -> Interview:
    transcript = Transcript.objects.filter(source=source).first() or Transcript()
    indexes = {chunk.get("fragment"): index for index, chunk in enumerate(transcript.outline)}
    turns: list[constellation.Fragment] = []
    previous_index, previous_key = -2, None
    for fragment in sorted(fragments, key=lambda each: indexes.get(each.id, len(indexes) + 1e9)):
        index, key = indexes.get(fragment.id, -2), (fragment.contributor, fragment.year)
        # Adjacent chunks of one speaker are one turn. A withdrawn chunk ends it.
        if (index, key) == (previous_index + 1, previous_key):
            separator = " " if transcript.outline[index].get("speaker") else "\n\n"
            turns[-1] = replace(turns[-1], content=turns[-1].content + separator + fragment.content)
        else:
            turns.append(fragment)
        previous_index, previous_key = index, key
    names = dict.fromkeys(s["name"] for s in transcript.speakers if s["role"] == "interviewer")
    interviewers = [mask.label(name) for name in names if len(name) >= MIN_INTERVIEWER_NAME_LENGTH]
    is_file_name = PurePath(source.name).suffix[1:].isalnum()
    is_hidden = mask.label_source(str(source.pk), source.name) != source.name
    name = "" if is_file_name or is_hidden else source.name
    return Interview(turns, str(source.pk), name, interviewers, source.machine_transcribed)
