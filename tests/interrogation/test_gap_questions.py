"""Gap questions, and the local models' part in choosing a round."""

import re

import pytest

from interrogation_app.epics.epic import read
from interrogation_app.interview import Config, Interview
from interrogation_app.questions import clarity, gaps, rounds
from interrogation_app.questions.banks import Entry
from interrogation_app.questions.survey import find_settled_topics
from interrogation_app.services.banks import load_banks

CLINIC = (
    "Our clinics lose money when patients cancel at short notice. We want a waiting list so that "
    "a cancelled slot is offered to waiting patients by SMS. The first patient to reply gets it."
)
ANSWERED = {
    "What problem does it solve?": "Staff spend 10 hours a week on the phone about court times.",
    "Who are the users?": "The 400 members of the club and 2 secretaries.",
    "How will we measure success?": "Phone bookings fall by 80% within 3 months.",
    "What is out of scope?": "Coaching sessions and tournaments.",
    "What are the constraints?": "It runs on the club's existing PostgreSQL 16 server.",
    "What is the main risk?": "Two members arrive for one court.",
    "What is the deadline?": "31 March 2027.",
    "How does a member book a court?": "Members book a court online, and it is held at once.",
    "What if two members book the same court at once?": "The first to confirm gets it.",
    "How many courts can a member book at a time?": "At most 3 courts.",
    "When can a member not book a court?": "When they owe a fee.",
    "Can a member cancel after booking a court?": "Yes, until 2 hours before it starts.",
    "How long is a slot?": "60 minutes.",
}


def build_interview(epic, **config):
    return Interview(read(epic), Config(**config))


def survey_epic(epic, **config):
    plain = build_interview(epic, **config)
    return Interview(plain.epic, plain.config, surveyed=find_settled_topics(plain, load_banks()))


def list_keys(interview):
    return [ask.key.partition("#")[0] for ask in rounds.compose(interview, load_banks())]


@pytest.mark.parametrize(
    "problem",
    [
        "Our clinics lose money when patients cancel at short notice.",
        "Half of our rental bikes end up at the wrong station.",
        "Customers often forget to collect their dry cleaning.",
        "Nurses copy each chart by hand.",
    ],
)
def test_opening_problem_is_neither_requirement_nor_title(problem):
    wish = "We want a weekly summary."
    epic = read(f"{problem} {wish}")
    assert (epic.list_texts("problem"), epic.list_texts("requirement")) == ([problem], [wish])
    assert "weekly summary" in epic.name


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("Members book tennis courts.", "claim"),
        ("Tenants report repairs.", "submit"),
        ("Employees submit expense claims.", "request"),
        ("The boathouse manager approves each rental request.", "approve"),
        ("The landlord assigns a repair to a contractor.", "change"),
        ("Aside from the marketplace, parties can invite other users directly.", "offer"),
        ("Approved grades are synced to Moodle.", "external"),
        ("Finance sees a monthly report.", None),
        ("Add a search box.", None),
        ("As a user, I want to get the hours of each facility, so that I can book a visit.", None),
        ("As an admin, I want to view user error logs.", None),
        ("Remove all feature authoring commands from the CLI.", None),
        ("The page must load within 2 seconds.", None),
    ],
)
def test_classify_sentence(local_models, sentence, kind):
    assert gaps.classify_sentence(sentence) == kind


def test_gap_question_quotes_whole_sentence_and_stores_criteria(local_models):
    questions = rounds.compose(survey_epic(CLINIC), load_banks())
    (expiry,) = (question for question in questions if question.key.startswith("gap.expiry"))
    sentence = CLINIC.split(". ")[1]
    assert expiry.frame.quote == f"{sentence}."
    assert expiry.text.startswith(f"The epic says “{sentence}”. How long")
    assert expiry.get_criterion(expiry.options[0]).when == "nobody responds"


def test_expiry_is_not_asked_of_sentence_with_duration(local_models):
    assert "gap.expiry" in list_keys(survey_epic("Captains invite players to the team."))
    assert "gap.expiry" not in list_keys(
        survey_epic("Captains invite players, who have 7 days to accept.")
    )


def test_no_gap_question_is_asked_without_local_models(start):
    assert not [
        key for key in list_keys(survey_epic("Members book courts.")) if key.startswith("gap.")
    ]
    assert "no gap questions" in start().result["notices"][0]


def test_every_authored_option_is_a_sentence_with_a_criterion():
    entries = [entry for bank in load_banks().values() for entry in bank.questions]
    for entry in (*entries, *gaps.load_gaps()):
        question = entry.render_question(entry.key, {})
        assert not any(map(str.isdigit, entry.ask + entry.topic + entry.given + entry.when))
        for option in entry.options:
            criterion = question.get_criterion(option.text)
            assert re.fullmatch(r"[A-Z].+\.", option.text), entry.key
            assert entry.given, entry.key
            assert criterion.then == option.then, entry.key
            assert set(re.findall(r"\d+", option.then)) <= set(re.findall(r"\d+", option.text))


def test_plain_option_of_custom_bank_gets_criterion_only_with_when():
    fields = {
        "key": "k",
        "ask": "How?",
        "why": "W.",
        "topic": "T",
        "options": ["Mites are counted."],
    }
    assert Entry(**fields).render_question("k", {}).frame.criteria == (None,)
    (criterion,) = Entry(**fields, when="a hive is opened").render_question("k", {}).frame.criteria
    assert (criterion.when, criterion.then) == ("a hive is opened", "Mites are counted")


def test_bank_question_quotes_whole_sentence():
    sentence = f"Staff in {', '.join(f'branch {n}' for n in range(20))} can export the orders."
    questions = rounds.compose(build_interview(f"Orders are listed. {sentence}"), load_banks())
    assert {q.frame.quote for q in questions if q.key.startswith("files.")} == {sentence}


def test_the_header_of_a_github_issue_gives_a_title_and_no_requirement():
    epic = read("title:\tAdd snapshots\nstate:\tOPEN\nlabels:\t\n--\nAdmins restore a snapshot.")
    assert (epic.title, [line.number for line in epic.lines]) == ("Add snapshots", [5])


def test_people_are_named_once():
    epic = read("Foremen phone the yard. A foreman can use the package manager.")
    assert epic.stakeholders == ("Foremen",)


def test_action_in_answer_gets_follow_up(start, local_models):
    talk = start("Build a club website", config={"questionsPerRound": 20})
    answer_id = talk.answer("first release", "Members must be able to book a tennis court.")
    talk.skip_all()
    follow_up = talk.question("two people try to get the same one")
    assert (follow_up["source"], follow_up["generatedFrom"]) == ("follow-up", answer_id)


def test_unasked_gaps_are_known_ambiguities(start, local_models):
    talk = start("Members book tennis courts.", config={"maxRounds": 1, "questionsPerRound": 1})
    talk.skip_all()
    assert "must the system refuse" in str(talk.specify()["knownAmbiguities"])


@pytest.mark.parametrize("layout", ["## {}\n{}\n", "Q: {}\nA: {}\n", "**{}**\n\n{}\n", "- {} {}"])
def test_an_epic_of_exact_answers_earns_for_them(layout):
    epic = build_interview(
        "# Courts\n\n" + "\n".join(layout.format(*pair) for pair in ANSWERED.items())
    )
    assert clarity.measure(epic).score >= 80
    assert not {"epic.open-point", "general.goal", "general.users", "general.success"} & {
        *list_keys(epic)
    }


def test_an_epic_of_exact_answers_is_not_asked_them_again(local_models):
    epic = "\n".join(f"## {question}\n{answer}" for question, answer in ANSWERED.items())
    assert not {"gap.race", "gap.quota", "gap.refused", "gap.undo"} & {
        *list_keys(survey_epic(epic))
    }


def test_what_is_settled_in_other_words_is_not_asked(local_models):
    epic = "Members book courts."
    assert "gap.race" in list_keys(survey_epic(epic))
    assert "gap.race" not in list_keys(
        survey_epic(f"{epic} If two people go for one court, whoever confirmed first keeps it.")
    )


@pytest.mark.parametrize(
    "epic",
    [
        "Tenants report repairs. Out of scope: a native mobile app.",
        "Tenants report repairs on the web, with no mobile app.",
        "Tenants report repairs. A native mobile app comes later.",
    ],
)
def test_bank_is_not_selected_if_its_word_is_negated(epic):
    assert not [
        k
        for k in list_keys(build_interview(epic, questions_per_round=20))
        if k.startswith(("mobile", "auth"))
    ]


def test_bank_is_selected_by_meaning(local_models):
    assert "authentication.method" in list_keys(
        survey_epic("People must prove who they are to get access.")
    )
    assert "authentication.method" not in list_keys(
        survey_epic("Show login streaks on the profile page.")
    )


def test_custom_bank_is_selected_by_pattern_only(settings, local_models):
    bank = settings.HOME / "banks" / "own.yaml"
    bank.parent.mkdir()
    bank.write_text(
        "about: login\nquestions:\n- {key: a, priority: critical, topic: T, ask: 'Why?', why: W.}"
    )
    assert "own.a" in list_keys(survey_epic("Show login streaks on the profile page."))
