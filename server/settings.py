"""Django's settings, read from the environment. docs/configuration.md lists the variables."""

import os
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from csp.constants import NONE, SELF
from django.core.exceptions import ImproperlyConfigured

from grading.opinion.judge import BadSetting, Judge
from grading.replay import defaults as replay_defaults
from server.home import open_home, private_folder, read_or_create_secret
from server.machine import usable_memory_bytes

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
SCRATCH_DIR = private_folder(env.str("MEDALBOARD_SCRATCH_DIR", default="") or HOME / "scratch")
SITE_URL = env.str("MEDALBOARD_SITE_URL", default="").rstrip("/")
# For links in mail. `medalboard serve` tells its processes where it listens.
PUBLIC_URL = SITE_URL or env.str("MEDALBOARD_LISTENING_AT", default="http://localhost:8000").rstrip("/")
REDIS_URL = env.str("REDIS_URL", default="")
DATABASE_URL = env.str("DATABASE_URL", default="")
S3_BUCKET = env.str("MEDALBOARD_S3_BUCKET", default="")
PRODUCTION = bool(DATABASE_URL or REDIS_URL)
METRICS_TOKEN = env.str("MEDALBOARD_METRICS_TOKEN", default="")

MAX_UPLOAD_BYTES = _positive("MEDALBOARD_MAX_UPLOAD_BYTES", 20 * GIB)
MAX_UNPACKED_BYTES = _positive("MEDALBOARD_MAX_UNPACKED_BYTES", 100 * GIB)
MAX_BUNDLE_ENTRIES = _positive("MEDALBOARD_MAX_BUNDLE_ENTRIES", 200_000)
MAX_SEEDS = _positive("MEDALBOARD_MAX_SEEDS", 64)
UPLOAD_LIFETIME = timedelta(hours=_positive("MEDALBOARD_UPLOAD_HOURS", 48))

REQUESTS_PER_MINUTE = _positive("MEDALBOARD_REQUESTS_PER_MINUTE", 6000)
ANONYMOUS_REQUESTS_PER_MINUTE = _positive("MEDALBOARD_ANONYMOUS_REQUESTS_PER_MINUTE", 1200)
UPLOADS_PER_DAY = _positive("MEDALBOARD_UPLOADS_PER_DAY", 500)
DISPUTES_PER_DAY = _positive("MEDALBOARD_DISPUTES_PER_DAY", 10)
STORED_BYTES_PER_USER = _positive("MEDALBOARD_STORED_BYTES_PER_USER", 500 * GIB)

SANDBOX_SECONDS = _positive("MEDALBOARD_SANDBOX_SECONDS", 600)
SANDBOX_MEMORY_BYTES = _positive("MEDALBOARD_SANDBOX_MEMORY_BYTES", 4 * GIB)
# A worker's four jobs fill a small machine, where more threads would only take turns.
SANDBOX_THREADS = _positive("MEDALBOARD_SANDBOX_THREADS", 2 if (os.cpu_count() or 1) > 4 else 1)
WORKER_MEMORY_BYTES = _positive("MEDALBOARD_WORKER_MEMORY_BYTES", usable_memory_bytes() * 3 // 4)
LABEL_CACHE_BYTES = _positive("MEDALBOARD_LABEL_CACHE_BYTES", 10 * GIB)
PAGE_CACHE_BYTES = _positive("MEDALBOARD_PAGE_CACHE_BYTES", GIB // 8)
FORMAT_CHECKS = _positive("MEDALBOARD_FORMAT_CHECKS", 2)

REPLAY_DATA_DIRS = [Path(folder).resolve() for folder in env.list("MEDALBOARD_REPLAY_DATA", default=[])]
REPLAY_IMAGE = env.str("MEDALBOARD_REPLAY_IMAGE", default="")
REPLAY_PYTHON = env.str("MEDALBOARD_REPLAY_PYTHON", default="")
REPLAY_RUNTIMES = Path(env.str("MEDALBOARD_REPLAY_RUNTIMES", default="") or HOME / "runtimes").resolve()
REPLAY_WEIGHTS = env.str("MEDALBOARD_REPLAY_WEIGHTS", default="")
REPLAY_FETCHED_WEIGHTS = Path(
    env.str("MEDALBOARD_REPLAY_FETCHED_WEIGHTS", default="") or HOME / "weights"
).resolve()
REPLAY_USER = env.str("MEDALBOARD_REPLAY_USER", default=replay_defaults.USER)
REPLAY_SECONDS = _positive("MEDALBOARD_REPLAY_SECONDS", replay_defaults.SECONDS)
REPLAY_MEMORY_BYTES = _positive("MEDALBOARD_REPLAY_MEMORY_BYTES", replay_defaults.MEMORY_BYTES)
REPLAY_DISK_BYTES = _positive("MEDALBOARD_REPLAY_DISK_BYTES", replay_defaults.DISK_BYTES)
REPLAY_PROCESSES = _positive("MEDALBOARD_REPLAY_PROCESSES", replay_defaults.PROCESSES)
REPLAY_LOG_BYTES = _positive("MEDALBOARD_REPLAY_LOG_BYTES", replay_defaults.LOG_BYTES)
DEVICE_DIR = Path(env.str("MEDALBOARD_DEVICE_DIR", default="/dev"))
GPU_MIN_ROWS = _positive("MEDALBOARD_GPU_MIN_ROWS", 1) if "MEDALBOARD_GPU_MIN_ROWS" in os.environ else None

try:
    JUDGE = Judge.from_environment(os.environ)
except BadSetting as error:
    raise ImproperlyConfigured(str(error)) from None

JOB_LEASE = timedelta(seconds=_positive("MEDALBOARD_LEASE_SECONDS", 30))
SWEEP_INTERVAL = timedelta(seconds=_positive("MEDALBOARD_SWEEP_SECONDS", 5))

# Django

DEBUG = env.bool("MEDALBOARD_DEBUG", default=False)
SECRET_KEY = env.str("MEDALBOARD_SECRET_KEY", default="") or read_or_create_secret(HOME / "secret_key")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("MEDALBOARD_ALLOWED_HOSTS", default=[])]
if SITE_URL:
    ALLOWED_HOSTS.append(urlsplit(SITE_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
if SITE_URL.startswith("https://"):  # We never speak TLS ourselves, so there is a proxy in front.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$"]  # Probes come from behind the proxy.
# HSTS for subdomains, and browsers' preload lists, are for the domain's owner to decide.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "frontend",
    "server.accounts",
    "server.audits",
    "server.boards",
    "server.catalog",
    "server.certificates",
    "server.disputes",
    "server.fairuse",
    "server.jobs",
    "server.mail",
    "server.operations",
    "server.opinions",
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
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.github",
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
    "server.middleware.NulMiddleware",
    "server.middleware.OutageMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "server.accounts.two_factor.StaffTwoFactorMiddleware",
    "frontend.repeats.RepeatMiddleware",
    "frontend.caching.middleware.PageCacheMiddleware",
    "server.fairuse.middleware.AnonymousLimitMiddleware",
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
else:
    _database["OPTIONS"] = {
        "connect_timeout": 5,
        "keepalives_idle": 10,
        "tcp_user_timeout": 30_000,
        # A frozen process loses its locks when it loses its leases.
        "options": f"-c idle_in_transaction_session_timeout={JOB_LEASE.total_seconds():.0f}s",
        **_database.get("OPTIONS", {}),
    }
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"


def _storage(folder: str) -> dict[str, object]:
    if not S3_BUCKET:
        location = private_folder(HOME / folder)
        return {"BACKEND": "server.storage.local.LocalStorage", "OPTIONS": {"location": location}}
    endpoint_url = env.str("MEDALBOARD_S3_ENDPOINT_URL", default="") or None
    options = {"bucket_name": S3_BUCKET, "endpoint_url": endpoint_url, "location": folder}
    return {"BACKEND": "server.storage.s3.S3Storage", "OPTIONS": options}


# Neither storage has a URL: files leave only through views that check who is asking, and labels never.
STORAGES = {
    "default": _storage("files"),
    "labels": _storage("labels"),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.TemporaryFileUploadHandler"]
FILE_UPLOAD_TEMP_DIR = SCRATCH_DIR

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # Serves from the installed packages, so there is no collectstatic step.

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "/"

CACHES = {
    # Allauth counts failed sign-ins here, so all processes share it.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "shared_cache",
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    },
}

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("pt-br", "Brazilian Portuguese")]
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"subject": {"()": "server.logs.SubjectFilter"}},
    "formatters": {
        "plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": ["levelname", "name", "message"],
            "rename_fields": {"levelname": "level", "name": "logger"},
            "timestamp": True,
        },
    },
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "filters": ["subject"],
            "formatter": env.str("MEDALBOARD_LOG_FORMAT", default="json" if PRODUCTION else "plain"),
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "server": {"level": env.str("MEDALBOARD_LOG_LEVEL", default="INFO" if PRODUCTION else "WARNING")},
    },
}

# Accounts and mail

ACCOUNT_ADAPTER = "server.accounts.adapters.AccountAdapter"
ACCOUNT_SIGNUP_ENABLED = env.bool("MEDALBOARD_SIGNUP", default=True)
ACCOUNT_SIGNUP_FIELDS = ["username*", "email*", "password1*"]
ACCOUNT_USERNAME_VALIDATORS = "server.accounts.names.username_validators"
ACCOUNT_LOGIN_METHODS = {"username", "email"}
ACCOUNT_FORMS = {"login": "frontend.forms.accounts.LoginForm"}
ACCOUNT_SESSION_REMEMBER = True
ACCOUNT_EMAIL_VERIFICATION = "mandatory"
ACCOUNT_LOGIN_ON_EMAIL_CONFIRMATION = True
ACCOUNT_EMAIL_NOTIFICATIONS = True
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = ""  # The outbox adds it.
ACCOUNT_MAX_EMAIL_ADDRESSES = 5
ACCOUNT_RATE_LIMITS = {"grow_teams": "60/h/user"}
ALLAUTH_TRUSTED_PROXY_COUNT = env.int("MEDALBOARD_PROXIES", default=int(SITE_URL.startswith("https://")))

STAFF_TWO_FACTOR = env.bool("MEDALBOARD_STAFF_TWO_FACTOR", default=False)
MFA_TOTP_ISSUER = "Medalboard"
MFA_TOTP_TOLERANCE = 1  # A code that was typed as it changed still counts.
MFA_ALLOW_UNVERIFIED_EMAIL = True  # Nobody signs in unverified, and the operator's users need no address.

SOCIALACCOUNT_ADAPTER = "server.accounts.adapters.SocialAccountAdapter"
SOCIALACCOUNT_PROVIDERS = {}
if _github_id := env.str("MEDALBOARD_GITHUB_CLIENT_ID", default=""):
    SOCIALACCOUNT_PROVIDERS["github"] = {
        "APP": {"client_id": _github_id, "secret": env.str("MEDALBOARD_GITHUB_CLIENT_SECRET")}
    }
    # Browsers hold a form to this policy through its redirects.
    CONTENT_SECURITY_POLICY["DIRECTIVES"]["form-action"].append("https://github.com")

EMAIL_URL = env.str("MEDALBOARD_EMAIL_URL", default="")
globals().update(env.email_url_config(EMAIL_URL or "consolemail://"))
EMAIL_TIMEOUT = 20
EMAIL_SUBJECT_PREFIX = "[Medalboard] "
DEFAULT_FROM_EMAIL = env.str("MEDALBOARD_EMAIL_FROM", default=f"medalboard@{urlsplit(PUBLIC_URL).hostname}")

# The API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "server.api.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticatedOrReadOnly"],
    "DEFAULT_PARSER_CLASSES": [
        "server.api.parsers.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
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
        "ControlState": "server.replays.models.ControlState",
        "OpinionState": "server.opinions.models.OpinionState",
        "FindingStatus": "server.audits.models.FindingStatus",
        "DisputeStatus": "server.disputes.models.DisputeStatus",
        "DisputeDecision": "server.api.serializers.disputes.DisputeDecision",
        "FiguresStatus": "server.boards.models.Figures.Status",
        "CertificateStatus": "server.certificates.models.CertificateStatus",
        "ReviewDecision": "server.runs.models.Review.Decision",
        "Ruling": "server.audits.models.Ruling",
        "EventKind": "server.runs.models.Event.Kind",
        "RequirementKind": "server.replays.models.Requirement.Source",
        "RequirementStatus": "server.replays.models.Requirement.Status",
        "RequirementDecision": ["approve", "decline"],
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

CELERY: dict[str, object] = {
    "broker_channel_error_retry": True,  # Otherwise any error that Redis answers with ends the worker.
    "broker_connection_max_retries": None,
    # Redis redelivers an unacknowledged message after an hour, and a replay can take a day. The lease does
    # what a late acknowledgement would.
    "task_acks_late": False,
    "task_ignore_result": True,
    "task_publish_retry": False,
    "worker_hijack_root_logger": False,
    "worker_prefetch_multiplier": 0,  # No limit: a worker is sent only as many jobs as it has free slots.
    "worker_send_task_events": True,
}
if REDIS_URL:
    CELERY["broker_url"] = REDIS_URL
    CELERY["broker_transport_options"] = {
        "socket_connect_timeout": 1,
        "socket_timeout": 2,
        "socket_keepalive": True,
        "max_retries": 0,
    }
else:
    CELERY["broker_url"] = "filesystem://localhost"
    CELERY["broker_transport"] = "server.jobs.transport:Transport"
    CELERY["broker_transport_options"] = {
        "data_folder_in": HOME / "broker",
        "data_folder_out": HOME / "broker",
        "control_folder": HOME / "broker" / "bindings",
        "polling_interval": 0.05,
    }
