"""The real settings, cut off from the developer's own data folder, keys and rates."""

import atexit
import os
import shutil
import tempfile

KEPT = {"SOUNDINGS_LIVE_KEY"}
for name in list(os.environ):
    if name.startswith(("SOUNDINGS_", "ANTHROPIC_")) and name not in KEPT:
        del os.environ[name]

os.environ["SOUNDINGS_HOME"] = tempfile.mkdtemp(prefix="soundings-tests-")
os.environ["SOUNDINGS_LOCAL_MODELS"] = "off"
os.environ["SOUNDINGS_LOG_LEVEL"] = "warning"
atexit.register(shutil.rmtree, os.environ["SOUNDINGS_HOME"], ignore_errors=True)

from config.settings import *  # noqa: E402, F403
from config.settings import DATABASE_URL, DATABASES, HOME  # noqa: E402

# A file, not memory, so that threads behave as they do in production. A name of its own, so that
# two runs can share a PostgreSQL.
DATABASES["default"]["TEST"] = {
    "NAME": f"test_soundings_{os.getpid()}" if DATABASE_URL else str(HOME / "test.sqlite3")
}
if not DATABASE_URL:
    # The test database is disposable. Processes that tests start keep the production setting.
    DATABASES["default"]["OPTIONS"]["init_command"] += ";PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Scanning every static file for each test client would be most of a short test's time.
WHITENOISE_AUTOREFRESH = True
