"""Answering a question from all published fragments."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, zip_longest
from uuid import UUID

from core.accounts import Caller
from core.errors import Conflict
from core.llm import get_language_model
from core.nlp.language import is_english
from core.nlp.nli import nli_classifier
from core.nlp.reranking import reranker
from core.nlp.span_extraction import span_extractor
from core.nlp.words import iter_words
from signals_app.archive import answers, people
from signals_app.archive.differences import find_differences
from signals_app.archive.passages import Passage, are_current
from signals_app.archive.similarity import Method
from signals_app.masks import Mask
from signals_app.models import Fragment, MotifLink
from signals_app.schemas.responses import Difference
from signals_app.services.citations import load_rejoined_passages
from signals_app.services.masking import can_see_names, load_mask, mask_query
from signals_app.services.search import retrieve_candidates

RETRIEVAL_LIMIT = 60
MAX_CANDIDATE_COUNT = 50
NEAREST_COUNT = 3
MAX_ATTEMPTS = 3
NOT_ENGLISH_NOTICE = "The text is not in English, so it was not analysed"
NO_MODELS_NOTICE = "The local models are not available, so the text was not analysed"


@dataclass
class AskResult:
    unembedded: int
    voices: list[answers.Answer] = field(default_factory=list)
    nearest: list[Passage] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    message: str = ""
    answered_by: Method = "meaning"
    engine: str = "quotes"
    fallback_reason: str | None = None

    @property
    def answered(self) -> bool:
        return bool(self.voices)


def ask_archive(*, caller: Caller, question: str, engine: str | None = None) -> AskResult:
    """Return the passages that answer `question`. It runs models, so call it in no transaction."""
    for _ in range(MAX_ATTEMPTS):
        mask = load_mask(caller.account)
        # A reader's question is not masked: masking only a correct guess would confirm it.
        text = mask(question.strip()) if can_see_names(caller) else question.strip()
        result = _answer_question(caller, text, engine, mask)
        if are_current(caller.account, [*result.voices, *result.nearest]):
            result.voices = _rejoin_chunks(result.voices, mask)
            result.nearest = _rejoin_chunks(result.nearest, mask)
            return result
    raise Conflict("The fragments changed during every attempt. Ask again.", retry_after=1)


def _rejoin_chunks[P: Passage](passages: list[P], mask: Mask) -> list[P]:
    """Extend each passage to the whole answer that it was split from on import."""
    joined = load_rejoined_passages([passage.fragment_id for passage in passages], mask)
    return [
        replace(passage, quotation=whole.content, prompt=whole.prompt, source=whole.source)
        for passage in passages
        if (whole := joined.get(passage.fragment_id))
    ]


def _answer_question(caller: Caller, question: str, engine: str | None, mask: Mask) -> AskResult:
    names, passages, unembedded = _retrieve_passages(caller, question, mask)
    subjects = _load_subjects(passages, mask)
    eligible = people.select_about_people(names, passages, subjects, mask) if names else passages
    passages = list(islice(eligible, MAX_CANDIDATE_COUNT))
    result, topic, notice = AskResult(unembedded), answers.extract_topic(question), ""
    if not is_english(" ".join(passage.quotation for passage in passages[:5]) or question):
        notice = NOT_ENGLISH_NOTICE
    if engine != "quotes" and passages:
        _apply_language_model(result, caller, question, engine, passages)
    matches = answers.match_terms(topic, passages, 1)
    if result.engine != "quotes":
        notice = notice and f"{notice} for differences."
    elif notice or not (reranker.get_or_none() and span_extractor.get_or_none()):
        notice = f"{notice or NO_MODELS_NOTICE}: passages were matched by their words alone."
        result.answered_by = "wording"
        result.voices = matches or answers.match_terms(question, passages, answers.MIN_TERM_OVERLAP)
    else:
        result.voices = matches or answers.extract_answers(question, passages, names)
    if not result.voices:
        result.nearest = passages[:NEAREST_COUNT]
        result.message = "No answer was found."
    elif topic or notice or len(result.voices) == 1:
        result.message = "These passages were found."
    else:
        if classifier := nli_classifier.get_or_none():
            # In "Did he go to Leeds?", the name is not the person who is asked about.
            is_subject_named = people.THIRD_PERSON.isdisjoint(people.split_words(question))
            subject_names = names if is_subject_named else []
            result.differences = find_differences(
                result.voices, subject_names, subjects, classifier
            )
        verdict = "Some differ." if result.differences else "They may or may not agree."
        result.message = f"These passages were found. {verdict}"
    result.message = f"{result.message} {notice}".strip()
    return result


def _apply_language_model(
    result: AskResult, caller: Caller, question: str, engine: str | None, passages: list[Passage]
) -> None:
    if model := get_language_model(caller, engine):
        texts = (f"{p.contributor_name} {p.prompt} {p.quotation}" for p in passages)
        outcome = answers.request_answers(model, mask_query(caller, question, texts), passages)
        if isinstance(outcome, str):
            result.fallback_reason = outcome
        else:
            result.voices, result.engine = outcome, model.engine
    elif engine:
        result.fallback_reason = "not_configured"


def _retrieve_passages(
    caller: Caller, question: str, mask: Mask
) -> tuple[list[people.Name], list[Passage], int]:
    """Return the people that `question` names, the candidates, and the unembedded count."""
    published = Fragment.objects.filter(account=caller.account, status=Fragment.Status.PUBLISHED)
    speakers = published.order_by("contributor_name").values_list("contributor_name", flat=True)
    labels = {speaker: mask.label(speaker) for speaker in speakers.distinct()}
    names = people.find_named_people(question, labels.values())
    result = retrieve_candidates(caller, question, limit=RETRIEVAL_LIMIT)
    fragments = result.fragments
    if names:
        # Most passages say "I" or "she", so the question is also searched without the names.
        named = [speaker for speaker, label in labels.items() if people.is_named(names, label)]
        words = (word.text for word in iter_words(question))
        query = " ".join(word for word in words if not people.is_named(names, word))
        among = published.filter(contributor_name__in=named) if named else None
        unnamed = retrieve_candidates(caller, query, limit=RETRIEVAL_LIMIT, among=among).fragments
        interleaved = chain.from_iterable(zip_longest(unnamed, fragments))
        fragments = list(dict.fromkeys(filter(None, interleaved)))
    return names, [Passage.from_fragment(each, mask) for each in fragments], result.unembedded


def _load_subjects(passages: Sequence[Passage], mask: Mask) -> dict[str, set[str]]:
    """Return, by fragment ID, the subjects of the signals that it is linked to."""
    links = MotifLink.objects.filter(fragment__in=[UUID(each.fragment_id) for each in passages])
    subjects = defaultdict(set)
    for pk, subject in links.exclude(signal__subject="").values_list("fragment", "signal__subject"):
        subjects[str(pk)].add(mask.label(subject))
    return subjects
