"""Finding the source that a file under a new name is another version of."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db.models import Count, Q

from core.nlp.quotations import normalize_quotation
from signals_app.formats.transcripts.turns import Turn
from signals_app.models import Fragment, Source

SAMPLE_COUNT = 12
SAMPLE_LENGTH = 24
CANDIDATE_COUNT = 3
MIN_SHARED_TRIGRAM_COUNT = 8
MIN_CONTAINMENT = 0.6


def find_duplicate_source(account: User, turns: Sequence[Turn]) -> Source | None:
    """Return a source that shares `MIN_CONTAINMENT` of the shorter text's word trigrams.

    Questions are excluded, because different interviews can use one questionnaire.
    """
    texts = [turn.text for turn in turns if not turn.is_question]
    samples = [
        text[start : start + SAMPLE_LENGTH]
        for text in texts
        for start in range(0, len(text) - SAMPLE_LENGTH + 1, SAMPLE_LENGTH)
    ]
    if not samples:
        return None
    samples = samples[:: max(len(samples) // SAMPLE_COUNT, 1)]
    fragments = Fragment.objects.filter(account=account, source__isnull=False)
    matches = fragments.filter(Q(*(Q(content__contains=s) for s in samples), _connector=Q.OR))
    candidates = matches.values("source").annotate(count=Count("pk")).order_by("-count", "source")
    for candidate in candidates[:CANDIDATE_COUNT]:
        contents = fragments.filter(source=candidate["source"]).values_list("content", flat=True)
        stored = _get_trigrams([text for text in contents if not Turn(text=text).is_question])
        incoming = _get_trigrams(texts)
        threshold = MIN_CONTAINMENT * min(len(stored), len(incoming))
        if len(stored & incoming) >= max(threshold, MIN_SHARED_TRIGRAM_COUNT):
            return Source.objects.get(pk=candidate["source"])
    return None


def _get_trigrams(texts: Sequence[str]) -> set[tuple[str, str, str]]:
    tokenized = (normalize_quotation(text).split() for text in texts)
    return {each for words in tokenized for each in zip(words, words[1:], words[2:], strict=False)}
