"""Proposed signals: from repeated questions, from clusters, and from a language model."""

import json
import re

import pytest

from core.jobs.execution import JobContext
from core.jobs.models import Job
from core.llm import LanguageModel
from core.models import AccountPolicy, CachedReply
from signals_app.archive import theme_drafting
from signals_app.models import ThemeProposal
from tests.support.claude import make_error_response, make_message_response

PROPOSALS = "/api/signals/proposals"
ADMIN_PAGE = "/admin/signals_app/signal/proposals/"


@pytest.fixture
def unlinked(archive):
    speakers = {
        "Ruth kept bees and sold the honey at the gate.": "Ann",
        "There were bees everywhere, and honey on all the door handles.": "Bo",
        "Ruth drove the van far too fast on the lanes.": "Ann",
        "Her van went round the lanes on two wheels.": "Ann",
    }
    return [archive.fragment(text, contributor_name=name) for text, name in speakers.items()]


def test_cluster_of_several_speakers_is_proposed_and_accepted(api, archive, local_models, unlinked):
    (proposal,) = archive.list("signals/proposals")
    assert set(proposal["fragment_ids"]) == set(unlinked[:2])
    assert (proposal["basis"], proposal["label"]) == ("cluster", "bees, honey")
    response = api.post(PROPOSALS, proposal)
    assert (response.status_code, response.json()["fragment_count"]) == (201, 2)
    assert archive.list("signals/proposals") == []


def test_repeated_question_comes_first_and_is_the_label(archive, unlinked):
    question = "How did you meet your husband?"
    for name, prompt, text in [
        ("Ann", f"Thank you. {question}", "At a dance in the village hall."),
        ("Bo", question, "He delivered our coal every week."),
        ("Ann", "What do you mean by that?", "Only that it rained a lot."),
        ("Bo", "What do you mean by that?", "Nobody had a telephone then."),
    ]:
        archive.fragment(text, contributor_name=name, prompt=prompt)
    first, *others = archive.list("signals/proposals")
    assert (first["label"], first["basis"], first["contributor_count"]) == (question, "question", 2)
    assert [each["basis"] for each in others] == ["cluster"]


def test_cluster_covered_by_a_signal_is_not_proposed(archive, local_models, unlinked):
    archive.signal("her beekeeping")
    assert archive.list("signals/proposals") == []


def test_staff_accept_a_proposal(archive, reviewer, account, unlinked):
    (proposal,) = reviewer.get(ADMIN_PAGE, {"account": account.pk}).context["proposals"]
    form = {"account": account.pk, "label": proposal.label, "fragment_ids": unlinked[:2]}
    reviewer.post(ADMIN_PAGE, form)
    assert [signal["fragment_count"] for signal in archive.list("signals")] == [2]


def test_accepting_a_foreign_or_private_fragment_adds_nothing(api, archive, other_archive):
    statuses = {other_archive.fragment("X."): 404, archive.fragment("X.", status="private"): 400}
    for fragment, status in statuses.items():
        assert (
            api.post(PROPOSALS, {"label": "bees", "fragment_ids": [fragment]}).status_code == status
        )
    assert archive.list("signals") == []


def propose_themes(request):
    """Return one valid theme, one with an invented name and one with an invented quote."""
    text = request["messages"][0]["content"]
    if "failed_items" in text:
        return make_message_response({"items": []})
    passages = json.loads(re.search("<passages>(.*)</passages>", text, re.DOTALL)[1])
    themes = [
        {
            "label": label,
            "citations": [
                {"source_id": each["source_id"], "quote": quote}
                for each in passages
                if word in each["text"]
            ],
        }
        for label, word, quote in [
            ("her driving", "van", "van"),
            ("Zebedee's bees", "bees", "bees"),
            ("her baking", "bees", "cakes"),
        ]
    ]
    return make_message_response({"themes": themes})


def run_job(api):
    response = api.post(f"{PROPOSALS}/draft")
    assert response.status_code == 202, response.json()
    jobs = Job.objects.filter(pk=response.json()["id"])
    jobs.update(state=Job.State.RUNNING, worker_id=1, attempts=1)
    JobContext(jobs.get()).execute()
    return jobs.get()


@pytest.fixture
def model(claude, monkeypatch):
    monkeypatch.setattr(JobContext, "yield_to_queue", lambda context: None)
    claude.set_responses(propose_themes)
    return claude


def test_job_merges_verified_themes_across_batches(api, archive, model, unlinked, monkeypatch):
    monkeypatch.setattr(theme_drafting, "MAX_BATCH_SIZE", 1)
    api.post("/api/pseudonyms", {"name": "Ruth", "pseudonym": "Mabel"})
    archive.fragment("A private story of a van and a ditch.", status="private")
    estimate = api.get(f"{PROPOSALS}/draft").json()
    assert (estimate["passage_count"], estimate["batch_count"], model.requests) == (4, 4, [])

    job = run_job(api)
    assert (job.state, job.done, job.total, job.result["theme_count"]) == ("done", 4, 4, 1)
    sent = json.dumps(model.requests)
    assert [word for word in ("Ruth", "ditch", "Mabel") if word in sent] == ["Mabel"]
    proposal = archive.list("signals/proposals")[0]
    assert (proposal["label"], proposal["basis"]) == ("her driving", "model")
    assert set(proposal["fragment_ids"]) == set(unlinked[2:])
    api.post(PROPOSALS, proposal | {"label": "the van"})
    assert "model" not in [each["basis"] for each in archive.list("signals/proposals")]


@pytest.mark.parametrize("change", ["withdraw", "edit", "delete", "mask"])
def test_fragment_change_deletes_stored_proposal(api, model, unlinked, change):
    run_job(api)
    assert ThemeProposal.objects.count() == 1
    path = f"/api/fragments/{unlinked[2]}"
    {
        "withdraw": lambda: api.patch(path, {"status": "private"}),
        "edit": lambda: api.patch(path, {"content": "She walked."}),
        "delete": lambda: api.delete(path),
        "mask": lambda: api.post("/api/pseudonyms", {"name": "Ruth", "pseudonym": "Rose"}),
    }[change]()
    assert not ThemeProposal.objects.exists()


def test_withdrawal_during_a_batch_discards_its_response(api, model, unlinked, monkeypatch):
    send_prompts = LanguageModel._send_prompts

    def send_then_withdraw(language_model, prompts):
        results = send_prompts(language_model, prompts)
        api.patch(f"/api/fragments/{unlinked[2]}", {"status": "private"})
        return results

    monkeypatch.setattr(LanguageModel, "_send_prompts", send_then_withdraw)
    assert run_job(api).state == "done"
    assert ThemeProposal.objects.get().fragment_ids == [unlinked[3]]
    assert ["too fast" in json.dumps(request) for request in model.requests].count(True) == 1
    assert not CachedReply.objects.exists()


def test_failed_job_names_the_cause_and_keeps_earlier_proposals(api, archive, model, unlinked):
    run_job(api)
    model.set_responses(make_error_response(401))
    assert "ANTHROPIC_API_KEY" in run_job(api).error["message"]
    assert ThemeProposal.objects.count() == 1


def test_job_is_refused_without_a_model(api):
    assert api.post(f"{PROPOSALS}/draft").json()["error"] == "LLM_NOT_CONFIGURED"


def test_job_is_refused_after_opt_out(api, account, model, unlinked):
    AccountPolicy.objects.update_or_create(account=account, defaults={"allow_claude": False})
    assert api.post(f"{PROPOSALS}/draft").json()["error"] == "ACCOUNT_OPTED_OUT"


def test_admin_shows_the_estimate_and_starts_one_job(reviewer, account, model, unlinked):
    assert "input tokens" in reviewer.get(ADMIN_PAGE, {"account": account.pk}).text
    urls = {reviewer.post(ADMIN_PAGE, {"account": account.pk, "_draft": ""}).url for _ in range(2)}
    assert urls == {Job.objects.get(kind="theme_proposals").get_absolute_url()}
