"""Every setting has a safe default, and the environment overrides it. docs/settings.md lists them."""

import re
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from platformdirs import user_data_path

from muster.config import environment, home

env = environment.Environment()
PACKAGE = Path(__file__).parent

MUSTER_HOME = home.prepare(Path(env.str("MUSTER_HOME", "") or user_data_path("muster")).expanduser())
MUSTER_URL = env.str("MUSTER_URL", "").rstrip("/") or "http://127.0.0.1:8000"
if not re.fullmatch(r"https?://[^\s/?#]+", MUSTER_URL):
    raise SystemExit(f"MUSTER_URL must be like https://muster.example.org, with no path. It is {MUSTER_URL}.")
MUSTER_CONTACT = env.str("MUSTER_CONTACT", "")
MUSTER_ALLOW_PRIVATE_ADDRESSES = env.bool("MUSTER_ALLOW_PRIVATE_ADDRESSES", False)
MUSTER_EMBEDDING_MODELS = env.list("MUSTER_EMBEDDING_MODELS", default=["Xenova/all-MiniLM-L6-v2"])
MUSTER_MAX_UPLOAD_BYTES = env.int("MUSTER_MAX_UPLOAD_MB", 4096) * 2**20
MUSTER_MESSAGES_PER_MINUTE = env.int("MUSTER_MESSAGES_PER_MINUTE", 30)
MUSTER_METRICS_TOKEN = env.str("MUSTER_METRICS_TOKEN", "")
MUSTER_PROXIES = env.int("MUSTER_PROXIES", 0)
# Folders under MUSTER_HOME: those that a backup holds, and those that are rebuilt from it.
MUSTER_KEPT_FOLDERS = ["uploads", "graphs", "pools", "references"]
MUSTER_DERIVED_FOLDERS = ["cache", "batches"]
REDIS_URL = environment.with_certificate_checks(env.str("REDIS_URL", ""))

SECRET_KEY = env.str("MUSTER_SECRET_KEY", "") or home.secret_key(MUSTER_HOME)
home.refuse_unintended_key_change(MUSTER_HOME, SECRET_KEY)
DEBUG = env.bool("MUSTER_DEBUG", False)
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", urlsplit(MUSTER_URL).hostname]
ALLOWED_HOSTS += env.list("MUSTER_ALLOWED_HOSTS", default=[])
CSRF_TRUSTED_ORIGINS = [MUSTER_URL]

INSTALLED_APPS = [
    "muster",
    "muster.workspaces",
    "muster.jobs",
    "muster.api",
    "muster.webhooks",
    "muster.submissions",
    "recruit",
    "collection",
    # urls.py loads the admin modules, so that commands start without them.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "axes",
]

MIDDLEWARE = [
    "muster.monitoring.metrics.time_requests",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "muster.web.middleware.content_security_policy",
    "muster.api.middleware.screen_requests",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "collection.middleware.choose_language",
    "muster.submissions.middleware.submit_once",
    "collection.middleware.serve_workers",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "muster.urls"
WSGI_APPLICATION = "muster.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel holds the templates inside the package; a checkout keeps them beside it.
        "DIRS": [PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "muster.submissions.tags",
                "muster.templatetags.parts",
            ],
            "context_processors": [
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "django.template.context_processors.request",
                "muster.workspaces.access.page_context",
                "muster.workspaces.passwords.operator_notices",
            ],
        },
    }
]
FORM_RENDERER = "muster.web.forms.Renderer"

STATIC_URL = "/static/"
# Ninja's copy of Swagger UI. As an installed app, Ninja would slow the start of every command.
STATICFILES_DIRS = [("ninja", str(distribution("django-ninja").locate_file("ninja/static/ninja")))]
# Served from the packages themselves, so that there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

database: dict[str, Any] = env.db_url_config(env.str("DATABASE_URL", "") or "sqlite://")
if database["ENGINE"].endswith("sqlite3"):
    if not env.str("DATABASE_URL", ""):
        database["NAME"] = MUSTER_HOME / "muster.sqlite3"
    database["OPTIONS"] = {
        # A deferred transaction that later writes fails at once, instead of waiting its turn.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # secure_delete: an erased person's posts must not linger in free pages.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON; PRAGMA cache_size=-32000",
    }
elif database["ENGINE"].endswith("postgresql") and not find_spec("psycopg"):
    raise SystemExit('PostgreSQL needs its driver. Install it with: pip install "psycopg[binary]"')
DATABASES = {"default": {**database, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# All of a site's processes share the cache, so that its limits hold whichever one is asked.
cache: dict[str, Any] = {
    "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
    "LOCATION": MUSTER_HOME / "cache" / "shared",
    "OPTIONS": {"MAX_ENTRIES": 10_000},
}
if REDIS_URL:
    cache = {
        "BACKEND": "django.core.cache.backends.redis.RedisCache",
        "LOCATION": [REDIS_URL],
        "OPTIONS": {"socket_connect_timeout": 1, "socket_timeout": 1},
    }
CACHES = {"default": {**cache, "KEY_PREFIX": "muster"}}

CELERY_BROKER_URL = REDIS_URL
NINJA_PAGINATION_CLASS = "muster.api.parsing.Paging"

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"
PASSWORD_RESET_TIMEOUT = 24 * 3600
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = 0.25
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_PARAMETERS = [["ip_address", "username"]]
AXES_CLIENT_IP_CALLABLE = "muster.web.addresses.client_address"
AXES_SENSITIVE_PARAMETERS = ["username", "ip_address", "next"]  # `next` may be an invitation's link.
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "registration/locked_out.html"

if MUSTER_URL.startswith("https://"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # Browsers take months to drop a preloaded domain, so that is the operator's decision.
    SECURE_HSTS_PRELOAD = env.bool("MUSTER_HSTS_PRELOAD", False)
    SILENCED_SYSTEM_CHECKS = ["security.W021"]

MUSTER_CAN_MAIL = bool(env.str("EMAIL_URL", ""))
vars().update(environment.email_settings(env.str("EMAIL_URL", "") or "dummymail://"))
if MUSTER_CAN_MAIL and vars()["EMAIL_BACKEND"] == "django.core.mail.backends.smtp.EmailBackend":
    EMAIL_BACKEND = "muster.network.smtp.EmailBackend"
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = env.str("MUSTER_FROM_EMAIL", f"muster@{urlsplit(MUSTER_URL).hostname}")

TIME_ZONE = env.str("MUSTER_TIME_ZONE", "UTC")
# Requesters read English. These are the languages in which a campaign can speak to its workers.
LANGUAGE_CODE = "en"
LANGUAGES = [
    ("en", "English"),
    ("ar", "Arabic"),
    ("fr", "French"),
    ("de", "German"),
    ("pt", "Portuguese"),
    ("es", "Spanish"),
]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"()": "muster.monitoring.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["stderr"], "level": env.str("MUSTER_LOG_LEVEL", "WARNING").upper()},
    "loggers": {
        # Their own handlers would print addresses with the tokens in them.
        **{
            name: {"handlers": [], "propagate": True}
            for name in ("django", "django.server", "gunicorn.access", "gunicorn.error")
        },
        "waitress.queue": {"level": "ERROR"},
    },
}
