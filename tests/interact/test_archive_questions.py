"""`POST /api/ask`, with and without models."""

import json

import pytest

from core.llm import LanguageModel
from core.models import AccountPolicy, CachedReply
from signals_app.models import Fragment, Pseudonym, Source
from tests.support.claude import make_error_response, make_message_response


def ask_question(api, question, **fields):
    response = api.post("/api/ask", {"question": question, **fields})
    assert response.status_code == 200, response.json()
    return response.json()


def list_quotations(result):
    return [voice["quotation"] for voice in result["voices"]]


@pytest.fixture
def add_interview(account):
    def add_interview(speaker, *turns):
        source = Source.objects.create(account=account, name=f"Interview of {speaker}")
        for line, (prompt, content) in enumerate(turns, 1):
            fields = {"contributor_name": speaker, "prompt": prompt, "content": content}
            Fragment.objects.create(account=account, source=source, line=line, **fields)

    return add_interview


def test_each_speaker_answers_with_source_and_differences(api, local_models, eyes):
    result = ask_question(api, "What colour were her eyes?")
    voices = {voice["contributor_name"]: voice for voice in result["voices"]}
    assert {name: voices[name]["answer"] for name in voices} == {"Ann": "blue", "Bo": "dark brown"}
    assert (voices["Ann"]["source"]["page"], voices["Ann"]["prompt"]) == (3, "And her looks?")
    assert [sorted(each["contributors"]) for each in result["differences"]] == [["Ann", "Bo"]]


def test_unanswered_question_returns_nearest_passages(api, local_models, eyes):
    result = ask_question(api, "What car did she drive?")
    assert (result["answered"], result["voices"]) == (False, [])
    assert (result["message"], len(result["nearest"])) == ("No answer was found.", 3)


def test_without_local_models_terms_are_matched(api, reviewer, account, eyes):
    result = ask_question(api, "Her eyes?")
    assert {voice["fragment_id"] for voice in result["voices"]} == set(eyes)
    assert (result["answered_by"], "not available" in result["message"]) == ("wording", True)
    form = {"account": account.pk, "question": "Her eyes?"}
    assert "And her looks?" in reviewer.post("/admin/signals_app/signal/question/", form).text


def test_non_english_text_is_reported(api, archive, local_models):
    text = (
        "Mi abuela siempre cantaba en la cocina mientras preparaba la comida para toda la familia."
    )
    signal = archive.signal("canciones")
    archive.fragment(text, signal)
    assert "not in English" in archive.ask(signal)["sections"]["signal_description"]
    result = ask_question(api, "¿Quién cantaba en la cocina?")
    assert (list_quotations(result), "not in English" in result["message"]) == ([text], True)


def test_answer_applies_masking_and_withdrawal(api, account, eyes):
    Pseudonym.objects.create(account=account, name="Ruth", pseudonym="Mabel")
    api.delete(f"/api/fragments/{eyes[1]}")
    result = ask_question(api, "Her eyes?")
    assert list_quotations(result) == ["Mabel had blue eyes, like her mother."]


def test_topic_returns_all_its_passages_whole(api, archive):
    texts = ["They spat at us. Then John joined the Coast Guard.", "The Coast Guard paid badly."]
    for text in [*texts, "People say the coast was lovely."]:
        archive.fragment(text, contributor_name="Ann")
    result = ask_question(api, "What do people say about the Coast Guard?")
    assert sorted(list_quotations(result)) == sorted(texts)


@pytest.mark.parametrize("question", ["Did James serve?", "did james serve?"])
def test_named_person_excludes_passages_about_others(api, add_interview, local_models, question):
    add_interview("James Roe", ("Where were you born?", "In a cottage near Leeds."))
    add_interview(
        "Frank Poe",
        ("Who was your best friend?", "That was James."),
        ("Did your brother serve?", "He did go."),
    )
    result = ask_question(api, question)
    assert list_quotations(result) == []
    assert "He did go" not in json.dumps(result)


def test_pronoun_refers_to_last_named_person(api, add_interview, local_models):
    add_interview(
        "Ann",
        ("Did you know Harold?", "Yes, for years."),
        ("Where was he born?", "He was born in Leeds."),
        ("And what about Walter?", "A quiet man."),
        ("Where was he born?", "He was born in Hull."),
    )
    for name, city in [("Harold", "Leeds"), ("Walter", "Hull")]:
        result = ask_question(api, f"Where was {name} born?")
        assert [voice["answer"] for voice in result["voices"]] == [city]


def test_signal_subject_identifies_person(api, archive, local_models):
    archive.fragment("She was born in Leeds.", archive.signal("origins", subject="Ruth Lee"))
    archive.fragment("She was born in Hull.", archive.signal("origins", subject="May Lee"))
    assert list_quotations(ask_question(api, "Where was Ruth born?")) == ["She was born in Leeds."]


@pytest.mark.parametrize(("name", "first_name"), [("Ann Lee", "Ann"), ("Will Lee", "Will")])
def test_named_contributor_answers_in_first_person(api, archive, local_models, name, first_name):
    archive.fragment("I was born in Leeds.", contributor_name=name)
    archive.fragment("I was born in Hull.", contributor_name="Bo Ng")
    voices = ask_question(api, f"Where was {first_name} born?")["voices"]
    assert [voice["answer"] for voice in voices] == ["Leeds"]


@pytest.mark.parametrize("question", ["How did his father die?", "How did Tom's father die?"])
def test_third_person_question_finds_first_person_answer(
    api, add_interview, local_models, question
):
    text = "My father was killed in the mine when I was nine. We moved to town after that."
    add_interview("Tom", ("Tell me about your childhood.", text), ("And school?", "I liked it."))
    assert list_quotations(ask_question(api, question)) == [text]


@pytest.mark.parametrize(
    ("question", "texts"),
    [
        ("When were you born?", ["I was born in 1950.", "I was born in 1954."]),
        (
            "Where was his father born?",
            ["My father was born in Leeds.", "My father was born in Hull."],
        ),
        ("Did he go to Korea?", ["He went to Korea.", "He never went to Korea."]),
    ],
)
def test_answers_about_different_people_do_not_differ(
    api, add_interview, local_models, question, texts
):
    for speaker, text in zip(["Ann", "Bo"], texts, strict=True):
        add_interview(speaker, ("", text))
    result = ask_question(api, question)
    assert (len(result["voices"]), result["differences"]) == (2, [])


def test_answers_about_one_named_person_differ_across_interviews(api, add_interview, local_models):
    add_interview("Ann", ("", "Harold was born in Leeds."))
    add_interview("Bo", ("", "Harold was born in Hull."))
    assert len(ask_question(api, "Where was Harold born?")["differences"]) == 1


def test_denied_rumour_keeps_its_denial(api, archive, local_models):
    denied = "People said he stole money from the church. That was a lie, and the vicar knew it."
    archive.fragment(denied, contributor_name="Ann")
    archive.fragment("He never stole a penny from the church.", contributor_name="Bo")
    archive.fragment("He sang bass in the chapel choir.", contributor_name="Cy")
    result = ask_question(api, "Did he steal from the church?")
    answers = {voice["contributor_name"]: voice["answer"] for voice in result["voices"]}
    assert (sorted(answers), answers["Ann"], result["differences"]) == (["Ann", "Bo"], denied, [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("His mother took in washing for the big houses, six days a week.", "washing"),
        ("His mother was a midwife in the valley for thirty years.", "midwife"),
    ],
)
def test_paraphrased_answer_is_found(api, archive, local_models, text, expected):
    archive.fragment(text)
    result = ask_question(api, "What did his mother do for a living?")
    assert expected in result["voices"][0]["answer"]
    assert not ask_question(api, "What did his father do for a living?")["answered"]


def test_shared_terms_alone_are_not_an_answer(api, archive, local_models):
    archive.fragment("Tom had a dog that he was fond of, and I would see him play with it.")
    assert not ask_question(api, "Did Tom play baseball?")["answered"]


def test_split_answer_is_rejoined_with_its_question(api):
    answer = "We walked for days along the river. " * 40 + "Then John joined the Coast Guard."
    content = f"Ann: What happened next?\nBo: {answer}\nAnn: And then?\nBo: We went home."
    api.post("/api/sources", {"name": "bo.txt", "content": content, "interviewers": ["Ann"]})
    assert Fragment.objects.count() > 2
    (voice,) = ask_question(api, "Coast Guard")["voices"]
    assert (voice["quotation"], voice["prompt"]) == (answer, "What happened next?")


def build_choice(quote):
    return make_message_response({"answers": [{"source_id": "1", "quote": quote}]})


def test_language_model_chooses_among_masked_eligible_passages(api, account, claude, eyes):
    Pseudonym.objects.create(account=account, name="Ruth", pseudonym="Mabel")
    claude.set_responses(build_choice("blue"))
    result = ask_question(api, "What colour were Ruth's eyes?")
    assert (result["engine"], result["voices"][0]["answer"]) == ("claude", "blue")
    assert list_quotations(result) == ["Mabel had blue eyes, like her mother."]
    sent = json.dumps(claude.requests)
    assert [word for word in ("Ruth", "brown", "green", "grey") if word in sent] == []

    assert CachedReply.objects.count() == 1
    api.patch(f"/api/fragments/{eyes[0]}", {"status": "private"})
    assert not CachedReply.objects.exists()


@pytest.mark.parametrize(
    ("response", "reason"),
    [(build_choice("violet"), "ungrounded"), (make_error_response(401), "authentication_failed")],
)
def test_failed_choice_falls_back_to_local_engine(api, claude, eyes, response, reason):
    claude.set_responses(response)
    result = ask_question(api, "Her eyes?")
    assert (result["engine"], result["fallback_reason"]) == ("quotes", reason)
    assert {voice["fragment_id"] for voice in result["voices"]} == set(eyes)


def test_opt_out_and_quotes_engine_send_nothing(api, account, claude, eyes):
    assert "fallback_reason" not in ask_question(api, "Her eyes?", engine="quotes")
    AccountPolicy.objects.update_or_create(account=account, defaults={"allow_claude": False})
    assert ask_question(api, "Her eyes?")["fallback_reason"] == "account_opted_out"
    assert claude.requests == []


def test_withdrawal_during_model_call_is_not_returned(api, claude, eyes, monkeypatch):
    send_prompts = LanguageModel._send_prompts

    def send_then_withdraw(model, prompts):
        results = send_prompts(model, prompts)
        api.patch(f"/api/fragments/{eyes[0]}", {"status": "private"})
        return results

    monkeypatch.setattr(LanguageModel, "_send_prompts", send_then_withdraw)
    claude.set_responses(build_choice("blue"))
    assert "blue" not in json.dumps(ask_question(api, "What colour were Ruth's eyes?"))
    assert not CachedReply.objects.exists()
