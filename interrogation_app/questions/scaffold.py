"""Selection among the gap questions, the banks and the epic's open points. Deterministic."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property

from interrogation_app import text_utils
from interrogation_app.epics.epic import Line
from interrogation_app.interview import Config, Interview, QuestionDraft, QuestionFrame
from interrogation_app.questions import gaps, stack_choices
from interrogation_app.questions.bank_selection import BankQuestions
from interrogation_app.questions.banks import CHALLENGES, GENERAL, SMALL_EDIT, Banks, Candidate

# The share of a round for what any epic is asked. The first is mostly about this epic alone.
GENERAL_SHARE_AT_FIRST, GENERAL_SHARE = 1 / 7, 3 / 7
# A particular question that is worth less than this gives way to a general one.
MIN_WORTH = 3.0
# What each question chosen takes from the others about the same element, or of the same kind.
SIMILARITY_PENALTY = 0.45
FOLLOW_UP_BONUS = 1.5
MAX_OPEN_POINT_COUNT = 20
MAX_UNASKED_COUNT = 12


class Scaffold:
    def __init__(self, interview: Interview, banks: Banks) -> None:
        self.interview, self.epic = interview, interview.epic
        self.from_banks = BankQuestions(interview, banks)
        self.asked = self.from_banks.asked

    def select_questions(self, count: int) -> list[QuestionDraft]:
        return [each.question for each in self.choose(count)]

    def choose(self, count: int, without: Collection[str] = ()) -> list[Candidate]:
        """The `count` most useful questions that have not been asked and are not settled."""
        left = [each for each in self.candidates if each.question.key not in without]
        if self.epic.is_small_edit:
            return left[: min(count, 2 - sum(key.startswith(SMALL_EDIT) for key in self.asked))]
        general = [each for each in left if each.question.frame.area != "details"]
        particular = [each for each in left if each.question.frame.area == "details"]
        share = GENERAL_SHARE if self.interview.round else GENERAL_SHARE_AT_FIRST
        worthwhile = sum(each.worth >= MIN_WORTH for each in particular)
        first = general[: max(int(count * share + 0.01), count - worthwhile)]
        chosen = _select_diverse(particular, count - len(first))
        return chosen + first + general[len(first) :][: count - len(first) - len(chosen)]

    def list_unasked(self) -> list[QuestionDraft]:
        """What matters most of all that has not had its turn."""
        following = self.choose(Config().questions_per_round)
        own = [each for each in self.candidates if each.question.key.startswith(f"{gaps.KEY}.")]
        pressing = [each for each in following + own if each.question.priority == "critical"]
        pressing += [each for each in following if each in own]
        return list({each.question.key: each.question for each in pressing}.values())[
            :MAX_UNASKED_COUNT
        ]

    def select_challenges(self) -> list[QuestionDraft]:
        """One of each kind, while they last."""
        best = (_select_diverse(self._list_bank_candidates([kind]), 1) for kind in CHALLENGES)
        return [replace(each.question, source="challenge") for chosen in best for each in chosen]

    def select_codebase_questions(self) -> list[QuestionDraft]:
        if self.interview.codebase is None:
            return []
        drafts = map(stack_choices.build_stack_question, self.interview.stack_conflicts)
        stack_conflicts = [draft for draft in drafts if draft.key not in self.asked]
        found = [] if self.epic.is_small_edit else self._list_bank_candidates(self.from_banks.banks)
        return stack_conflicts + [
            each.question for each in _select_diverse(list(filter(_needs_code, found)), 3)
        ]

    def list_open_points(self) -> list[QuestionDraft]:
        """What the epic itself leaves open, and nobody has been asked yet."""
        drafts = map(
            _build_open_point_question, self.epic.filter_lines("open-point")[:MAX_OPEN_POINT_COUNT]
        )
        return [draft for draft in drafts if draft.key not in self.asked]

    @cached_property
    def candidates(self) -> list[Candidate]:
        if self.epic.is_small_edit:
            return self._list_bank_candidates([SMALL_EDIT])
        own = list(gaps.iter_candidates(self.interview))
        covered = gaps.list_covered_keys(self.asked | {each.question.key for each in own})
        closed = self.asked | self.interview.found.keys() | covered
        domains = [name for name in self.from_banks.banks if name not in (SMALL_EDIT, *CHALLENGES)]
        domains.sort(key=lambda name: name != GENERAL)
        found = [
            *(Candidate(draft, 9, ("open",)) for draft in self.list_open_points()),
            *map(self._add_follow_up_bonus, own),
            *(each for each in self._list_bank_candidates(domains) if not _needs_code(each)),
        ]
        return [
            each
            for each in found
            if each.question.key not in closed and not self._is_excluded(each)
        ]

    def _list_bank_candidates(self, names: Iterable[str]) -> list[Candidate]:
        found = (each for name in names for each in self.from_banks.iter_candidates(name))
        return [each for each in found if each.question.key not in self.interview.found]

    def _add_follow_up_bonus(self, gap: Candidate) -> Candidate:
        """What the last round's answers brought in is followed up while it is fresh."""
        latest = [e for e in self.interview.good if e.round == self.interview.round]
        if not any(e.answer and e.answer.id == gap.question.generated_from for e in latest):
            return gap
        return replace(gap, worth=gap.worth + FOLLOW_UP_BONUS, groups=(*gap.groups, "following"))

    def _is_excluded(self, candidate: Candidate) -> bool:
        """Whether it names, in so many words, something that is out of scope."""
        if not candidate.probe or candidate.question.frame.area != "details":
            return False
        named = text_utils.extract_content_words(candidate.question.bare)
        return any(words and words <= named for words in self._exclusions)

    @cached_property
    def _exclusions(self) -> list[set[str]]:
        return [text_utils.extract_content_words(text) for _, text in self.interview.exclusions]


def _needs_code(found: Candidate) -> bool:
    return found.question.key.endswith("#code")


def _select_diverse(candidates: list[Candidate], count: int) -> list[Candidate]:
    """The best few, where each choice makes those like it score lower."""
    chosen: list[Candidate] = []
    used: Counter[str] = Counter()

    def compute_score(found: Candidate) -> float:
        return found.worth - SIMILARITY_PENALTY * sum(used[g] for g in found.groups)

    while candidates and len(chosen) < count:
        chosen.append(best := max(candidates, key=compute_score))
        used.update(best.groups)
        # Two banks may raise the same topic.
        candidates = [c for c in candidates if c.question.frame.topic != best.question.frame.topic]
    return chosen


def _build_open_point_question(line: Line) -> QuestionDraft:
    key = f"epic.open-point#{line.id}"
    marked = re.search(r"\[NEEDS CLARIFICATION:? *([^\]]+)\]", line.text)
    point = marked[1] if marked and marked[1].endswith("?") else line.in_full
    if "?" in point:
        topic = point[: point.index("?") + 1][:400]
        text = f"The epic leaves this open. {topic}"
    else:
        topic = f"Decision on “{text_utils.extract_excerpt(point, length=160)}”"
        text = f"The epic says “{text_utils.strip_terminator(point)}”. What is the decision?"
    why = f"Line {line.number} of the epic leaves it undecided, so a developer would have to guess."
    return QuestionDraft(
        key, text, why, "clarification", "critical", "both", QuestionFrame(key, topic)
    )
