"""All settings, read from the environment. `docs/operations.md` describes each variable."""

import contextlib
import re
import secrets
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
import platformdirs
from django.core.exceptions import ImproperlyConfigured
from django.utils.csp import CSP

from core.operations.secrets import read_secret

env = environ.Env()


def _read_string(name: str, default: str = "") -> str:
    return env.str(name, "").strip() or default


def _read_matching(name: str, default: str, pattern: str, expected: str) -> str:
    value = _read_string(name, default)
    if value and not re.fullmatch(pattern, value):
        raise ImproperlyConfigured(f"{name} is {value!r}; it must be {expected}.")
    return value


def _read_rate(name: str, default: str) -> str:
    return _read_matching(name, default, r"\d+/([1-9]\d*)?[smhd]", "a rate such as 10/m or 500/5s")


def _read_secret(name: str) -> str:
    try:
        return read_secret(name, HOME)
    except OSError as error:
        raise ImproperlyConfigured(f"Cannot read {error.filename}: {error.strerror}.") from error


# Soundings

DEMO = env.bool("SOUNDINGS_DEMO", False)
HOME = (
    Path(_read_string("SOUNDINGS_HOME", platformdirs.user_data_dir("soundings")))
    .expanduser()
    .resolve()
)
if DEMO:
    HOME /= "demo"
# `init` reports a directory that cannot be created; commands that store nothing must still run.
with contextlib.suppress(OSError):
    HOME.mkdir(mode=0o700, parents=True, exist_ok=True)

SIGNING_KEY = _read_secret("signing_key")
TRUSTED_SIGNERS = _read_secret("trusted_signers")

ANTHROPIC_API_KEY = _read_string("ANTHROPIC_API_KEY")
ANTHROPIC_BASE_URL = _read_string("ANTHROPIC_BASE_URL")
GENERATION_MODEL = _read_string("SOUNDINGS_GENERATION_MODEL")
VALIDATION_MODEL = _read_string("SOUNDINGS_VALIDATION_MODEL")
LLM_EFFORT = _read_matching(
    "SOUNDINGS_LLM_EFFORT",
    "low",
    "none|low|medium|high|xhigh|max",
    "none, low, medium, high, xhigh or max",
)
LLM_URL = (
    _read_matching(
        "SOUNDINGS_LLM_URL",
        "",
        r"https?://(\[[\da-fA-F:.]+\]|[\w.-]+)(:\d{1,5})?(/[!-~]*)?",
        "a URL such as http://127.0.0.1:11434/v1",
    )
    .rstrip("/")
    .removesuffix("/chat/completions")
)
LLM_MODEL = _read_string("SOUNDINGS_LLM_MODEL")
LLM_KEY = _read_string("SOUNDINGS_LLM_KEY")
# 0 if unset: the server's own value is used.
LLM_CONTEXT = int(
    _read_matching("SOUNDINGS_LLM_CONTEXT", "", r"[1-9]\d{1,8}", "a number of tokens such as 8192")
    or 0
)
LLM_TIMEOUT = float(
    _read_matching("SOUNDINGS_LLM_TIMEOUT", "30", r"\d*\.?\d+", "a number of seconds")
)
# A specification is a single response of thousands of tokens, so its default is longer.
LLM_DRAFT_TIMEOUT = LLM_TIMEOUT if env.str("SOUNDINGS_LLM_TIMEOUT", "") else 100.0

API_RATE = _read_rate("SOUNDINGS_API_RATE", "1200/m")
OI_RATE = _read_rate("SOUNDINGS_OI_RATE", "10/m")
LLM_RATE = _read_rate("SOUNDINGS_LLM_RATE", "60/m")
LINK_RATE = _read_rate("SOUNDINGS_LINK_RATE", "60/m")

LOCAL_MODELS = _read_string("SOUNDINGS_LOCAL_MODELS", "auto")
SPEECH_MODEL = _read_string("SOUNDINGS_SPEECH_MODEL", "openai/whisper-small")
SPEECH_LANGUAGE = _read_string("SOUNDINGS_SPEECH_LANGUAGE", "")
CODEBASE_ROOTS = [
    Path(root.strip()).expanduser()
    for root in re.split(r"[:,]", _read_string("SOUNDINGS_CODEBASE_ROOTS"))
    if root.strip()
]
PUBLIC_URL = _read_matching(
    "SOUNDINGS_PUBLIC_URL", "", r"https?://[^/]+/?", "an origin such as https://soundings.example"
).rstrip("/")

# Security

# Until `init` has stored a key, a random one lets commands such as `check` run.
SECRET_KEY = _read_secret("secret_key") or secrets.token_urlsafe(50)
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if not DEMO:
    ALLOWED_HOSTS += _read_string("SOUNDINGS_ALLOWED_HOSTS").replace(",", " ").split()
    if PUBLIC_URL:
        ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
        CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]

BEHIND_TLS_PROXY = PUBLIC_URL.startswith("https:") and not DEMO
if BEHIND_TLS_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    # Probes and scrapers reach each instance directly.
    SECURE_REDIRECT_EXEMPT = [r"^health$", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

SECURE_CSP: dict[str, list[str]] = {
    "default-src": [CSP.NONE],
    "script-src": [CSP.SELF],
    "style-src": [CSP.SELF],
    "img-src": [CSP.SELF, "data:"],
    "connect-src": [CSP.SELF],
    "media-src": [CSP.SELF],
    "form-action": [CSP.SELF],
    "base-uri": [CSP.NONE],
    "frame-ancestors": [CSP.NONE],
}

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]

# Database

DATABASE_URL = "" if DEMO else _read_string("DATABASE_URL")
if DATABASE_URL:
    if urlsplit(DATABASE_URL).scheme not in {"postgres", "postgresql"}:
        raise ImproperlyConfigured("DATABASE_URL must start with postgres://; unset it for SQLite.")
    _database = env.db_url_config(DATABASE_URL)
    _database["CONN_HEALTH_CHECKS"] = True
    _database["OPTIONS"] = {
        "connect_timeout": 3,
        **_database.get("OPTIONS", {}),
        # The pool backs off for as long as `reconnect_timeout`: keep it short to recover quickly.
        "pool": {"min_size": 1, "max_size": 8, "timeout": 5, "reconnect_timeout": 3},
    }
else:
    _database = {
        "ENGINE": "core.sqlite3",
        "NAME": HOME / "soundings.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # A deferred transaction that later writes fails immediately, ignoring `timeout`.
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL;PRAGMA synchronous=FULL;"
            "PRAGMA secure_delete=ON",
        },
    }
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CACHES = {
    "default": {"BACKEND": "django.core.cache.backends.dummy.DummyCache"},
    "rates": {"BACKEND": "core.http.rate_limits.CounterCache"},
}
RATELIMIT_USE_CACHE = "rates"

TASKS = {
    "default": {"BACKEND": "core.jobs.definitions.JobBackend", "QUEUES": ["default", "maintenance"]}
}
# Imported before a job runs, so that each `Job.kind` has its handler.
JOB_MODULES = [
    "oi_app.services.chains",
    "oi_app.services.documents",
    "oi_app.services.indexing",
    "signals_app.archive.theme_drafting",
    "signals_app.services.indexing",
    "signals_app.services.books",
    "signals_app.services.recordings",
    "signals_app.services.scans",
]

# Django

OUR_APPS = ["core", "core.jobs", "signals_app", "oi_app", "interrogation_app"]
APP_HOOKS = [
    "core.llm_hooks.LlmHooks",
    "core.jobs.hooks.JobHooks",
    "signals_app.hooks.InteractHooks",
    "oi_app.hooks.OIHooks",
    "interrogation_app.hooks.InterrogationHooks",
]
MEMORY_BACKEND = "oi_app.hooks.GraphMemory"
INSTALLED_APPS = [
    *OUR_APPS,
    "core.admin.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.contrib.humanize",
    "rest_framework",
    "rest_framework_api_key",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "core.http.middleware.ObservabilityMiddleware",
    "core.http.middleware.HostMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]
ROOT_URLCONF = "config.urls"
WSGI_APPLICATION = "config.wsgi.application"
TIME_ZONE = "UTC"
USE_I18N = False

STATIC_URL = "/static/"
# Served directly from the installed packages, so `collectstatic` is not needed.
WHITENOISE_USE_FINDERS = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["core.http.authentication.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["core.http.authentication.HasScope"],
    "DEFAULT_THROTTLE_CLASSES": ["core.http.authentication.KeyThrottle"],
    "DEFAULT_PARSER_CLASSES": ["core.http.parsers.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "core.http.parsers.JSONOnlyNegotiation",
    "DEFAULT_SCHEMA_CLASS": "core.http.schema.Schema",
    "EXCEPTION_HANDLER": "core.http.error_responses.exception_handler",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Soundings",
    "DESCRIPTION": "Interact, Open Interpretation and Interrogation.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    # Without the hook that names enums, choices stay inline and equal field names cannot clash.
    "POSTPROCESSING_HOOKS": [],
}

LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "core.observability.logs.Formatter"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "json"},
        "null": {"class": "logging.NullHandler"},
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "soundings": {"level": _read_string("SOUNDINGS_LOG_LEVEL", "INFO").upper()},
        "django": {"handlers": [], "level": "WARNING"},
        # These log the path, which can contain a link token or user text. Our middleware logs the
        # route.
        "django.request": {"handlers": ["null"], "propagate": False},
        "django.security": {"handlers": ["null"], "propagate": False},
    },
}
