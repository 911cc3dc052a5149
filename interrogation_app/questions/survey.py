"""What the local models find before a round is chosen. No other rule of questions runs them.

A survey maps keys to the id of a line or an answer, and holds for as long as that stands:

- a question's key: there it is answered, or put out of scope;
- `meant:BANK`: that is about the bank's domain, though in none of the bank's words;
- `misread:BANK/ID`: the bank's pattern matches there in another sense;
- `kind:KIND/STATEMENT_ID`: that sentence describes an action of this kind (see `gaps.py`).
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from core.errors import ModelUnavailable
from core.nlp.embeddings import embedder
from interrogation_app import text_utils
from interrogation_app.interview import Interview
from interrogation_app.questions import gaps
from interrogation_app.questions.bank_selection import BankQuestions, Mention, find_mentions
from interrogation_app.questions.banks import CHALLENGES, VAGUE_WORDS, Banks, Candidate, ShippedBank
from interrogation_app.questions.scaffold import Scaffold
from interrogation_app.questions.settled import AnswerIndex, Sentence, embed_texts

# Cosines: of a question to what is out of scope, and of a line to a bank, with its words and not.
EXCLUDED, IN_DOMAIN, SURELY_IN_DOMAIN = 0.62, 0.25, 0.55
# A question that any domain may get has little in common with the line that calls for it.
ON_POINT = 0.1
# Above this, a match is in the bank's sense even if it only qualifies the next word.
CLEARLY_IN_DOMAIN = 0.4
# These bound a round's time, however long the epic.
SENTENCES, LINES_FOR_BANKS, QUESTIONS = 40, 16, 20
LONG_SENTENCE = 18
WITHOUT_MODELS = (
    "Without the local models, a question may be asked that has been answered in other words, "
    "the question banks go by keywords, and no gap questions are asked."
)


def find_settled_topics(interview: Interview, banks: Banks) -> dict[str, str]:
    """The interview's findings, and more. With the local models off, there are no more."""
    found = dict(interview.found)
    with suppress(ModelUnavailable):
        found |= _classify_domains(BankQuestions(interview, banks))
        found.update(gaps.classify_sentences(interview))
        found |= _find_answered_questions(Scaffold(replace(interview, surveyed=found), banks))
    return found


def list_model_notices() -> tuple[str, ...]:
    """What to tell whoever is asked questions that no local model has looked over."""
    return () if embedder.get_or_none() else (WITHOUT_MODELS,)


def _classify_domains(questions: BankQuestions) -> Iterator[tuple[str, str]]:
    passages = questions.planned[:LINES_FOR_BANKS]
    for name, bank in questions.banks.items():
        if not isinstance(bank, ShippedBank) or name in (VAGUE_WORDS, *CHALLENGES) or not passages:
            continue
        if bank.about is None:
            for entry in (each for each in bank.questions if each.trigger):
                means = (entry.topic, entry.ask, entry.why, *(o.text for o in entry.options))
                yield from _check_word_senses(
                    f"{name}.{entry.key}", entry.trigger, means, passages, ON_POINT
                )
        elif bank.means:
            yield from _check_word_senses(name, bank.about, bank.means, passages, IN_DOMAIN)
            similarities = (
                embed_texts([p.text for p in passages]) @ embed_texts(bank.means).T
            ).max(axis=1)
            best = passages[int(similarities.argmax())]
            if similarities.max() >= SURELY_IN_DOMAIN and not bank.about.search(best.text):
                yield f"meant:{name}", best.id


def _check_word_senses(
    name: str,
    pattern: re.Pattern[str] | None,
    means: Sequence[str],
    passages: list[Mention],
    min_similarity: float,
) -> Iterator[tuple[str, str]]:
    for mention in find_mentions(pattern, passages) if pattern else ():
        # A long sentence is about many things, so the words around the term are tried as well.
        window = " ".join(
            [
                *mention.text[: mention.start].split()[-3:],
                *mention.text[mention.start :].split()[:5],
            ]
        )
        similarity = (embed_texts([mention.text, window]) @ embed_texts(means).T).max()
        is_qualifier = (
            min_similarity == IN_DOMAIN
            and similarity < CLEARLY_IN_DOMAIN
            and _is_qualifier(mention)
        )
        if similarity < min_similarity or is_qualifier:
            yield f"misread:{name}/{mention.id}", mention.id


def _is_qualifier(mention: Mention) -> bool:
    """A "login page" is closer to "login" than to "page", and "login streaks" the reverse."""
    if not (word := mention.next_word):
        return False
    phrase, term, other = embed_texts([f"{mention.term} {word}", mention.term, word])
    return bool(phrase @ term < phrase @ other)


def _find_answered_questions(scaffold: Scaffold) -> dict[str, str]:
    """Goes down the list until a round's worth are left that nothing answers."""
    interview, found, checked = scaffold.interview, dict[str, str](), set[str]()
    count = max(interview.config.questions_per_round, 7)
    if (index := _build_answer_index(scaffold)) is None:
        return found
    for _ in range(QUESTIONS + count):
        waiting = (
            c for c in scaffold.choose(count, found) if c.probe and c.question.key not in checked
        )
        if (candidate := next(waiting, None)) is None:
            break
        checked.add(candidate.question.key)
        if id := _find_exclusion(candidate, interview) or index.find_answer(candidate):
            found[candidate.question.key] = id
    return found


def _build_answer_index(scaffold: Scaffold) -> AnswerIndex | None:
    interview = scaffold.interview
    candidates = scaffold.choose(QUESTIONS)
    question_terms = text_utils.extract_content_words(
        " ".join(each.question.bare for each in candidates)
    )
    candidates += [
        Candidate(e.question, 0)
        for e in interview.good[-QUESTIONS:]
        if not e.question.frame.filed_as
    ]
    sentences = sorted(
        _iter_decided_sentences(interview),
        key=lambda s: -len(question_terms & text_utils.extract_content_words(s.text)),
    )
    return (
        AnswerIndex(interview.epic.name, sentences[:SENTENCES], candidates) if sentences else None
    )


def _iter_decided_sentences(interview: Interview) -> Iterator[Sentence]:
    for line in interview.epic.lines:
        is_decided = line.roles - {"open-point", "aside", "problem", "out-of-scope", "future"}
        if is_decided and line.id not in interview.overruled and not line.is_row:
            for text in text_utils.split_sentence_texts(
                line.text if line.question else line.in_full
            ):
                has_own_topic = bool(line.story) or len(text.split()) > LONG_SENTENCE
                yield Sentence(line.id, text, line.question, has_own_topic)
    for exchange, text, _ in interview.remarks:
        ask = exchange.question
        # Our own option answers our own question, and no other.
        if exchange.answer and ask.frame.area != "exclusions" and not exchange.is_option_only:
            is_theirs = ask.source in ("llm", "added", "memory")
            is_open_ended = ask.frame.area == "scope" or ask.frame.filed_as or is_theirs
            has_own_topic = not is_open_ended and exchange.answer_text.startswith(text)
            yield Sentence(exchange.answer.id, text, ask.bare if is_theirs else "", has_own_topic)


def _find_exclusion(candidate: Candidate, interview: Interview) -> str | None:
    excluded = interview.exclusions[:SENTENCES]
    if not excluded or candidate.question.frame.area != "details":
        return None
    similarities = (
        embed_texts([text for _, text in excluded])
        @ embed_texts([candidate.question.frame.topic])[0]
    )
    return excluded[int(similarities.argmax())][0] if similarities.max() >= EXCLUDED else None
