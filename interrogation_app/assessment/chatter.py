"""Recognizing text about the conversation rather than the product: chatter and rulings."""

import re
from collections.abc import Collection, Sequence

from core.nlp import words
from core.nlp.embeddings import embedder
from core.nlp.nli import nli_classifier
from interrogation_app.interview import NO, YES

# A nearest-neighbor classifier over sentence embeddings uses these two sets of examples.
CHATTER_EXAMPLES = (
    "I already answered that.",
    "You asked me this before.",
    "That is a good question.",
    "Thank you.",
    "Sorry, my mistake.",
    "I agree with him, he is right.",
    "Let me think.",
    "I told you.",
    "See my answer above.",
)
REQUIREMENT_EXAMPLES = (
    "Ask the user to confirm first.",
    "I can see my earlier answers.",
    "I decide and approve it myself.",
    "You get a message.",
    "Ask me before doing it.",
    "Prompt again.",
    "I send you the money.",
    "Tell me when it is done.",
    "Show a thank-you or an apology.",
    "Yes, that is allowed.",
    "No, never.",
)
# The minimum cosine with chatter, for a sentence with and without "I", "me", "my" or "you".
MIN_PERSONAL_SIMILARITY, MIN_SIMILARITY = 0.4, 0.52
MIN_ENTAILMENT = 0.8
MAX_CHATTER_LENGTH, MAX_RULING_LENGTH = 80, 600


def is_chatter(sentence: str, participants: Collection[str], is_whole_answer: bool = True) -> bool:
    """Whether `sentence` only comments on the conversation, or on one of `participants`."""
    if len(sentence) > MAX_CHATTER_LENGTH:
        return False
    tokens = {words.fold_word(word.text) for word in words.iter_words(sentence)}
    names = [name for name in _list_first_names(participants) if name.lower() in tokens]
    if any(_score_support(sentence, name) for name in names):
        return True
    if re.search(r"\d", sentence) or YES.match(sentence) or NO.match(sentence):
        return False
    # A sentence of function words alone, such as "I do.", takes its meaning from the question.
    if not (stems := words.extract_content_stems(sentence)):
        return False
    if (model := embedder.get_or_none()) is None:
        return {"i", "you"} <= tokens and len(stems) == 1
    vectors = model.embed([sentence, *CHATTER_EXAMPLES, *REQUIREMENT_EXAMPLES])
    similarities = vectors[1:] @ vectors[0]
    is_personal = not tokens.isdisjoint(("i", "me", "my", "you"))
    # A rejected answer is asked again, but one dropped sentence is not.
    threshold = MIN_PERSONAL_SIMILARITY if is_personal and is_whole_answer else MIN_SIMILARITY
    return bool(similarities.max() >= threshold and similarities.argmax() < len(CHATTER_EXAMPLES))


def find_supported_speaker(text: str, speakers: Sequence[str]) -> int | None:
    """Return the index of the one of two `speakers` that `text` says is right, if it says so."""
    names = ["The epic" if name.startswith("the epic (") else name for name in speakers]
    if len(first_names := _list_first_names(names)) == 2:
        names = first_names
    first, second = (_score_support(text[:MAX_RULING_LENGTH], name) for name in names)
    return None if first == second else int(second > first)


def _list_first_names(names: Collection[str]) -> list[str]:
    first_names = (name if name == "The epic" else name.partition(" ")[0] for name in names)
    return list(dict.fromkeys(first_names))


def _score_support(text: str, name: str) -> int:
    """Return 1 if `text` entails that `name` is right, -1 if wrong, and otherwise 0."""
    if name.lower() not in text.lower() or (model := nli_classifier.get_or_none()) is None:
        return 0
    right, wrong = model.predict_entailment([(text, f"{name} is {v}.") for v in ("right", "wrong")])
    return (right >= MIN_ENTAILMENT) - (wrong >= MIN_ENTAILMENT)
