"""Django's settings, read from the environment. docs/configuration.md lists the variables."""

import sys
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured

from server.home import open_home, read_or_create_secret

django_stubs_ext.monkeypatch()  # Lets Django's classes take type arguments at run time.

env = environ.Env()
GIB = 1024**3


def _positive(name: str, default: int) -> int:
    text = env.str(name, default=str(default))
    if not (text.isdecimal() and int(text) > 0):
        raise ImproperlyConfigured(f"{name} must be a whole number above 0, not {text!r}.")
    return int(text)


# Medalboard

HOME = open_home()
SCRATCH_DIR = HOME / "scratch"
SITE_URL = env.str("MEDALBOARD_SITE_URL", default="").rstrip("/")
REDIS_URL = env.str("REDIS_URL", default="")
DATABASE_URL = env.str("DATABASE_URL", default="")
PRODUCTION = bool(DATABASE_URL or REDIS_URL)

MAX_UPLOAD_BYTES = _positive("MEDALBOARD_MAX_UPLOAD_BYTES", 20 * GIB)
MAX_UNPACKED_BYTES = _positive("MEDALBOARD_MAX_UNPACKED_BYTES", 100 * GIB)
MAX_BUNDLE_ENTRIES = _positive("MEDALBOARD_MAX_BUNDLE_ENTRIES", 200_000)
MAX_SEEDS = _positive("MEDALBOARD_MAX_SEEDS", 64)
UPLOAD_LIFETIME = timedelta(hours=_positive("MEDALBOARD_UPLOAD_HOURS", 48))

REQUESTS_PER_MINUTE = _positive("MEDALBOARD_REQUESTS_PER_MINUTE", 6000)
UPLOADS_PER_DAY = _positive("MEDALBOARD_UPLOADS_PER_DAY", 500)
STORED_BYTES_PER_USER = _positive("MEDALBOARD_STORED_BYTES_PER_USER", 500 * GIB)

SANDBOX_SECONDS = _positive("MEDALBOARD_SANDBOX_SECONDS", 600)
SANDBOX_MEMORY_BYTES = _positive("MEDALBOARD_SANDBOX_MEMORY_BYTES", 4 * GIB)
SANDBOX_THREADS = _positive("MEDALBOARD_SANDBOX_THREADS", 2)

REPLAY_DATA_DIRS = [Path(folder).resolve() for folder in env.list("MEDALBOARD_REPLAY_DATA", default=[])]
REPLAY_IMAGE = env.str("MEDALBOARD_REPLAY_IMAGE", default="")
REPLAY_PYTHON = env.str("MEDALBOARD_REPLAY_PYTHON", default="python3" if REPLAY_IMAGE else sys.executable)
REPLAY_WEIGHTS = env.str("MEDALBOARD_REPLAY_WEIGHTS", default="")
REPLAY_USER = env.str("MEDALBOARD_REPLAY_USER", default="nobody")
REPLAY_SECONDS = _positive("MEDALBOARD_REPLAY_SECONDS", 24 * 3600)
REPLAY_MEMORY_BYTES = _positive("MEDALBOARD_REPLAY_MEMORY_BYTES", 8 * GIB)
REPLAY_DISK_BYTES = _positive("MEDALBOARD_REPLAY_DISK_BYTES", 4 * GIB)
REPLAY_PROCESSES = _positive("MEDALBOARD_REPLAY_PROCESSES", 2048)
REPLAY_LOG_BYTES = _positive("MEDALBOARD_REPLAY_LOG_BYTES", 64 * 1024)
DEVICE_DIR = Path(env.str("MEDALBOARD_DEVICE_DIR", default="/dev"))

JOB_LEASE = timedelta(seconds=_positive("MEDALBOARD_LEASE_SECONDS", 30))
SWEEP_INTERVAL = timedelta(seconds=_positive("MEDALBOARD_SWEEP_SECONDS", 5))

# Django

DEBUG = env.bool("MEDALBOARD_DEBUG", default=False)
SECRET_KEY = env.str("MEDALBOARD_SECRET_KEY", default="") or read_or_create_secret(HOME / "secret_key")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("MEDALBOARD_ALLOWED_HOSTS", default=[])]
if SITE_URL:
    ALLOWED_HOSTS.append(urlsplit(SITE_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SITE_URL.startswith("https://")

INSTALLED_APPS = [
    "frontend",
    "server.accounts",
    "server.audits",
    "server.boards",
    "server.catalog",
    "server.certificates",
    "server.fairuse",
    "server.jobs",
    "server.operations",
    "server.regrades",
    "server.replays",
    "server.runs",
    "server.uploads",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "csp",
    "django_filters",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "knox",
    "rest_framework",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "server.middleware.BodyLimitMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

ROOT_URLCONF = "frontend.urls"
WSGI_APPLICATION = "server.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "django.template.context_processors.request",
            ],
        },
    },
]
FORM_RENDERER = "frontend.forms.rendering.Renderer"

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "base-uri": [NONE],
        "connect-src": [SELF],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
        "img-src": [SELF, "data:"],  # The API browser's icons are data URLs.
        "script-src": [SELF],
        "style-src": [SELF],
    }
}

if DATABASE_URL:
    _database = env.db_url_config(DATABASE_URL)
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "medalboard.sqlite3"}
if _database["ENGINE"] == "django.db.backends.sqlite3":
    # A transaction that reads and then writes would fail at once, not wait, unless it is IMMEDIATE.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL",
    }
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Neither storage has a URL: files leave only through views that check who is asking, and labels never.
STORAGES = {
    **{
        alias: {
            "BACKEND": "django.core.files.storage.FileSystemStorage",
            "OPTIONS": {"location": HOME / folder, "allow_overwrite": True},
        }
        for alias, folder in (("default", "files"), ("labels", "labels"))
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.TemporaryFileUploadHandler"]
FILE_UPLOAD_TEMP_DIR = SCRATCH_DIR
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # Serves from the installed packages, so there is no collectstatic step.

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "/"

# Each process keeps its own. Keys hold the board's edition, so nothing needs to be invalidated.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}

LANGUAGE_CODE = "en"
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "server": {"level": env.str("MEDALBOARD_LOG_LEVEL", default="WARNING")},
    },
}

# The API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "server.api.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticatedOrReadOnly"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["django_filters.rest_framework.DjangoFilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "server.api.pagination.Pagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_THROTTLE_CLASSES": ["server.api.throttling.UserThrottle"],
    "EXCEPTION_HANDLER": "server.api.errors.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Medalboard API",
    "DESCRIPTION": "Upload runs, follow their grading, review them, and read the leaderboards.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "server.api.schema.declare_common_errors",
    ],
    "ENUM_NAME_OVERRIDES": {
        "RunState": "server.runs.models.State",
        "RegradeState": "server.regrades.models.RegradeState",
        "ReplayState": "server.replays.models.ReplayState",
        "FindingStatus": "server.audits.models.FindingStatus",
        "FiguresStatus": "server.boards.models.Figures.Status",
        "CertificateStatus": "server.certificates.models.CertificateStatus",
        "ReviewDecision": "server.runs.models.Review.Decision",
        "Ruling": "server.audits.models.Ruling",
        "EventKind": "server.runs.models.Event.Kind",
        "NoteKind": "server.audits.notes.NoteKind",
    },
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}
KNOX_TOKEN_MODEL = "accounts.ApiToken"  # noqa: S105
MIGRATION_MODULES = {"knox": None}  # Its own model is swapped out, which its migrations do not allow for.
REST_KNOX = {"AUTH_HEADER_PREFIX": "Bearer", "TOKEN_PREFIX": "mb_", "TOKEN_TTL": None}

# Celery

CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, object]
if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 1, "socket_timeout": 5, "max_retries": 0}
else:
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "server.jobs.transport:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": HOME / "broker",
        "data_folder_out": HOME / "broker",
        "polling_interval": 0.05,
    }
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
