import gc
import os
import shutil
import tempfile
from pathlib import Path

import hypothesis
import pytest
from django.contrib.auth.models import Group, User
from django.db import connection
from django.test import Client, override_settings
from rest_framework.test import APIClient

from core.accounts import Caller, ensure_account, issue_key
from core.admin.apps import discover_model_admins
from core.models import SCOPES, AccountPolicy, Deployment
from core.nlp.embeddings import embedder
from core.operations import deployment
from core.operations.secrets import read_secret
from tests.support import seeding, templates
from tests.support.browser import launch_chromium, seed_examples
from tests.support.claude import MockLlmServer
from tests.support.instance import Instance, create_temporary_database

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


POSTGRES_URL = os.environ["DATABASE_URL"] if connection.vendor == "postgresql" else None
PROCESS_FIXTURES = {"instance", "bare_instance", "shared_server"}
DATABASE_FIXTURES = {"db", "transactional_db", "on_postgresql", *PROCESS_FIXTURES}

discover_model_admins()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # `-m database` selects the tests that are worth repeating on PostgreSQL.
    for item in items:
        if item.get_closest_marker("django_db") or DATABASE_FIXTURES & set(item.fixturenames):
            item.add_marker("database")
        markers = {marker.name for marker in item.iter_markers()}
        if PROCESS_FIXTURES & set(item.fixturenames) or markers & {"browser", "llama"}:
            item.add_marker("slow")


def pytest_runtest_setup(item):
    if hypothesis.is_hypothesis_test(item.obj):
        seeding.load_every_module()


def pytest_collection_finish():
    # Otherwise each full garbage collection traverses every imported module.
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(scope="session")
def template():
    """A migrated database to copy: a SQLite file, or the name of one on the PostgreSQL server."""
    if POSTGRES_URL:
        with templates.create_postgresql_template(POSTGRES_URL) as name:
            yield name
    else:
        yield templates.get_sqlite_template()


@pytest.fixture(scope="session")
def django_db_keepdb(template):
    """Create the test database as a copy of `template`."""
    test_database = connection.settings_dict["TEST"]
    if POSTGRES_URL:
        test_database["TEMPLATE"] = template
    else:
        shutil.copyfile(template, test_database["NAME"])
    return not POSTGRES_URL


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Skip the xdist suffix: `tests/settings.py` sets a unique database name per process."""


@pytest.fixture(scope="session")
def initialised_home(tmp_path_factory):
    """The data directory that belongs to the test database. `django_db_setup` writes its files."""
    return tmp_path_factory.mktemp("initialised-home")


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker, initialised_home):
    """Initialises the test database once, outside the transactions that tests roll back."""
    with django_db_blocker.unblock(), override_settings(HOME=initialised_home):
        initialize_deployment()


def initialize_deployment():
    # The template is migrated already, and loading the migration graph to check that is slow.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(deployment, "has_pending_migrations", lambda: False)
        deployment.initialize(fresh=True)


@pytest.fixture(scope="session")
def homes_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def private_home(settings, homes_directory):
    # `tmp_path_factory.mktemp` lists its parent directory on each call, which is quadratic.
    settings.HOME = Path(tempfile.mkdtemp(dir=homes_directory))


@pytest.fixture
def deployed(db, settings, initialised_home, monkeypatch):
    """A database and data directory as `soundings init` leaves them."""
    shutil.copytree(initialised_home, settings.HOME, dirs_exist_ok=True)
    settings.SECRET_KEY = read_secret("secret_key", settings.HOME)
    monkeypatch.setattr(deployment, "has_pending_migrations", lambda: False)
    if not Deployment.objects.exists():  # A transactional test has flushed the database.
        initialize_deployment()


@pytest.fixture
def client_for(deployed):
    def client_for(name, scopes=SCOPES):
        client = APIClient()
        client.default_format = "json"
        key = issue_key(account=ensure_account(name), scopes=scopes)
        client.credentials(HTTP_AUTHORIZATION=f"Bearer {key}")
        return client

    return client_for


@pytest.fixture
def account(deployed):
    return ensure_account("family")


@pytest.fixture
def caller(account):
    return Caller.create_local(account, "cli")


@pytest.fixture
def api(client_for):
    """A client with a key to `account`."""
    return client_for("family")


@pytest.fixture
def stranger(client_for):
    """A client with a key to another account."""
    return client_for("stranger")


@pytest.fixture
def root(deployed):
    """A browser-like client, logged in to the admin as a superuser."""
    return create_logged_in_client(User.objects.create_superuser("root"))


@pytest.fixture
def reviewer(account):
    """A logged-in admin client in the Reviewer group, assigned only to `account`."""
    user = User.objects.create_user("reviewer", is_staff=True)
    user.groups.add(Group.objects.get(name=deployment.REVIEWER_GROUP))
    AccountPolicy.objects.get_or_create(account=account)[0].staff.add(user)
    return create_logged_in_client(user)


def create_logged_in_client(user):
    client = Client(headers={"Accept": "text/html"})
    client.force_login(user)
    client.user = user
    return client


@pytest.fixture
def claude(settings):
    """A mock Anthropic API on loopback, called through the real SDK."""
    with MockLlmServer() as server:
        settings.ANTHROPIC_API_KEY = "stand-in-key"
        settings.ANTHROPIC_BASE_URL = server.url
        yield server


@pytest.fixture
def own_model(settings):
    """A mock OpenAI-compatible API. `tests.support.openai_mock` builds its responses."""
    with MockLlmServer() as server:
        settings.LLM_URL, settings.LLM_MODEL = f"{server.url}/v1", "our-model"
        yield server


@pytest.fixture
def live_claude(settings):
    """The real API. Its key is a separate variable, so that a default run incurs no cost."""
    if not os.environ.get("SOUNDINGS_LIVE_KEY"):
        pytest.skip("Set SOUNDINGS_LIVE_KEY to call the real API.")
    settings.ANTHROPIC_API_KEY = os.environ["SOUNDINGS_LIVE_KEY"]


@pytest.fixture
def local_models(settings):
    """Enable local models, which are off by default in tests, and return the embedder."""
    settings.LOCAL_MODELS = "auto"
    model = embedder.get_or_none()
    if model is None and not os.environ.get("CI"):
        pytest.skip("The embedding model could not be downloaded.")
    return embedder.get()


@pytest.fixture
def bare_instance(tmp_path):
    """An uninitialized deployment on the suite's database backend."""
    with (
        create_temporary_database(POSTGRES_URL) as url,
        Instance(tmp_path / "home", DATABASE_URL=url) as instance,
    ):
        yield instance


@pytest.fixture(scope="session")
def migrated_template(template, tmp_path_factory):
    home = tmp_path_factory.mktemp("migrated")
    if not POSTGRES_URL:
        shutil.copyfile(template, home / "soundings.sqlite3")
    return templates.Template(home, POSTGRES_URL, template if POSTGRES_URL else "")


@pytest.fixture(scope="session")
def initialised_template(migrated_template):
    with migrated_template.derive(lambda instance: instance.run("init")) as derived:
        yield derived


@pytest.fixture(scope="session")
def seeded_template(migrated_template):
    with migrated_template.derive(seed_examples) as derived:
        yield derived


@pytest.fixture
def instance(request, tmp_path):
    """A real deployment after `soundings init`, or as its `template` marker specifies."""
    marker = request.node.get_closest_marker("template")
    template = request.getfixturevalue(f"{marker.args[0] if marker else 'initialised'}_template")
    with template.copy_to(tmp_path / "home") as instance:
        yield instance


@pytest.fixture(scope="module")
def shared_server(initialised_template, tmp_path_factory):
    """A running instance for a module's tests. They must not stop it or change its settings."""
    with initialised_template.copy_to(tmp_path_factory.mktemp("shared") / "home") as instance:
        yield instance.serve()


@pytest.fixture
def browser(instance):
    # Close the browser before the next database access: Playwright runs an event loop, and Django
    # rejects synchronous queries inside one.
    with launch_chromium() as chromium:
        yield chromium
