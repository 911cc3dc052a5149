import io
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command

from signals_app.models import Fragment, Source
from signals_app.services.examples import COLUMNS, FRAGMENTS, LABEL


class Archive:
    """One account's archive, reached as a client reaches it."""

    def __init__(self, client):
        self.client = client

    def _post(self, path, body, status):
        reply = self.client.post(path, body)
        assert reply.status_code == status, reply.json()
        return reply.json()

    def signal(self, label, **fields):
        return self._post("/api/signals", {"label": label, **fields}, 201)["id"]

    def fragment(self, content, *links, **fields):
        """Each link is a signal's id, or the whole object."""
        links = [{"signal_id": link} if isinstance(link, str) else link for link in links]
        body = {"content": content, "links": links, **fields}
        return self._post("/api/fragments", body, 201)["id"]

    def ask(self, signal_id, mode="ask_score", **fields):
        return self._post("/api/interact", {"signal_id": signal_id, "mode": mode, **fields}, 200)

    def share(self, signal_id, role, **fields):
        return self._post(f"/api/signals/{signal_id}/links", {"role": role, **fields}, 201)["url"]

    def stored(self, reply):
        return self.client.get(f"/api/syntheses/{reply['metadata']['synthesis_id']}").json()

    def list(self, path, **query):
        reply = self.client.get(f"/api/{path}", query)
        assert reply.status_code == 200, reply.json()
        return reply.json()["results"]

    def whole(self):
        """All that an export should carry, free of ids and dates."""
        signals = {signal.pop("id"): signal for signal in self.list("signals", limit=500)}
        names = {pk: (signal["subject"], signal["label"]) for pk, signal in signals.items()}
        for signal in signals.values():
            del signal["created_at"]
            signal["merged_into"] = names.get(signal["merged_into"])
        fragments = self.list("fragments", limit=500)[::-1]
        for fragment in fragments:
            del fragment["id"], fragment["created_at"], fragment["updated_at"]
            (fragment["source"] or {}).pop("id", None)
            for link in fragment["links"]:
                link["signal"] = names[link.pop("signal_id")][1]
        return {names[pk]: signal for pk, signal in signals.items()}, fragments


@pytest.fixture
def archive(api):
    return Archive(api)


@pytest.fixture
def other_archive(stranger):
    return Archive(stranger)


@pytest.fixture
def cast(archive):
    """The signal "how she decided", and the ids of its four fragments."""
    signal = archive.signal(LABEL)
    ids = []
    for cells in FRAGMENTS:
        fields = {name: cell for name, cell in zip(COLUMNS, cells, strict=True) if cell}
        content, relation = fields.pop("content"), fields.pop("contributor_relation")
        link = {"signal_id": signal, **fields}
        ids.append(archive.fragment(content, link, contributor_relation=relation))
    sibling, at_3am, with_kids, friend = ids
    return SimpleNamespace(
        signal=signal, ids=ids, sibling=sibling, at_3am=at_3am, with_kids=with_kids, friend=friend
    )


@pytest.fixture
def curator(db):
    return User.objects.create(username="curator", is_staff=True)


@pytest.fixture
def run(deployed):
    """Runs a command, and gives what it printed."""

    def run(command, *arguments, account="family"):
        printed = io.StringIO()
        call_command(command, *map(str, arguments), account=account, stdout=printed)
        return printed.getvalue()

    return run


@pytest.fixture
def load(run, tmp_path):
    """Imports text or bytes as a file of the given name."""

    def load(content, *options, name="fragments.csv", **account):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return run("import_fragments", path, *options, **account)

    return load


@pytest.fixture
def eyes(archive, other_archive, account):
    ann = archive.fragment("Ruth had blue eyes, like her mother.", contributor_name="Ann")
    bo = archive.fragment("Her eyes were dark brown.", contributor_name="Bo")
    archive.fragment("She kept bees behind the shed.", contributor_name="Cy")
    archive.fragment("Her eyes were green.", contributor_name="Di", status="private")
    other_archive.fragment("Her eyes were grey.", contributor_name="Ed")
    source = Source.objects.create(account=account, name="Ann's interview")
    Fragment.objects.filter(pk=ann).update(source=source, page=3, prompt="And her looks?")
    return ann, bo
