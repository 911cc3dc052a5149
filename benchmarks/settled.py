"""Recall and false positives in suppressing questions that the epic already answers.

python -m benchmarks.settled
"""

import os
from pathlib import Path

import django

CASES = Path(__file__).parent / "cases" / "questions"


def load_cases(file: Path) -> dict[str, dict[str, str]]:
    """Map each epic to {question key: the sentence that answers it}."""
    cases: dict[str, dict[str, str]] = {}
    for line in file.read_text("utf-8").splitlines():
        if line.startswith("= "):
            answers = cases.setdefault(line[2:], {})
        elif not line.startswith("#"):
            key, _, sentence = line.partition(" | ")
            answers[key] = sentence
    return cases


def is_question_generated(epic: str, key: str, addition: str = "") -> bool:
    from interrogation_app.epics.epic import read
    from interrogation_app.interview import Config, Interview
    from interrogation_app.questions.scaffold import Scaffold
    from interrogation_app.questions.survey import find_settled_topics
    from interrogation_app.services.banks import load_banks

    reading, config = read(f"{epic} {addition}"), Config(questions_per_round=20)
    found = find_settled_topics(Interview(reading, config), load_banks())
    scaffold = Scaffold(Interview(reading, config, surveyed=found), load_banks())
    # A gap question counts only if it quotes the original epic, and not an added answer.
    questions = (c.question for c in scaffold.candidates if c.question.frame.quote in epic)
    return key in {question.key.partition("#")[0] for question in questions}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    for file in sorted(CASES.glob("*.txt")):
        total = true_positives = false_positives = 0
        for epic, answers in load_cases(file).items():
            for key in (key for key in answers if is_question_generated(epic, key)):
                others = " ".join(text for other, text in answers.items() if other != key)
                total += 1
                true_positives += not is_question_generated(epic, key, answers[key])
                false_positives += not is_question_generated(epic, key, others)
        print(
            f"{file.stem}: of {total} questions, {true_positives} are suppressed by their answer, "
            f"and {false_positives} wrongly by the answers to all the others"
        )


if __name__ == "__main__":
    main()
