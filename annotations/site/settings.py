"""Settings, from the environment. docs/deployment.md lists the variables."""

from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import environ

from annotations.site.folder import ASSETS, data_folder, kept_secret

env = environ.Env()

DATA_DIR = data_folder()
SECRET_KEY = env.str("TALLYARD_SECRET_KEY", "") or kept_secret(DATA_DIR / "secret-key")
DEBUG = False

PUBLIC_URL = env.str("TALLYARD_URL", "").rstrip("/")
TRUSTED_PROXY = env.str("TALLYARD_PROXY", "127.0.0.1")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_REDIRECT_EXEMPT = ["^health/$"]

INSTALLED_APPS = [
    "annotations.site.features.Features",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "annotations.faults.FaultMiddleware",
    "annotations.site.stale_pages.StalePagesMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "annotations.site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "annotations.templatetags.figures",
                "annotations.templatetags.results",
            ],
        },
    }
]
USE_I18N = False
TIME_ZONE = env.str("TALLYARD_TIME_ZONE", "UTC")

if env.str("DATABASE_URL", ""):
    database = env.db("DATABASE_URL")
else:
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "tallyard.sqlite3"}
if database["ENGINE"].endswith("sqlite3"):
    database["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
    database["OPTIONS"] = {
        "timeout": 20,
        "transaction_mode": "IMMEDIATE",
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;"
        "PRAGMA cache_size=-16000; PRAGMA journal_size_limit=67108864",
    }
else:
    database.setdefault("OPTIONS", {}).setdefault("prepare_threshold", 1)  # see `plain_cursor`
DATABASES = {"default": {**database, "CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

EMBEDDED_BROKER = DATA_DIR / "broker.sqlite3"
BROKER_URL = env.str("CELERY_BROKER_URL", "") or f"sqla+sqlite:///{EMBEDDED_BROKER}"

MEDIA_ROOT = DATA_DIR / "files"
STORAGES = {
    "default": env.json(
        "TALLYARD_STORAGE", {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    ),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000  # a form can have a few fields for every class

STATIC_URL = "/static/"
plotly_package = Path(find_spec("plotly").origin).parent  # type: ignore[arg-type, union-attr]
STATICFILES_DIRS = [ASSETS / "static", ("plotly", plotly_package / "package_data")]
WHITENOISE_USE_FINDERS = True  # so that there is no collectstatic step

AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "home"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]  # a stranger cannot lock someone else out
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = AXES_VERBOSE = False

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "script-src": ["'self'"],
        "style-src": ["'self'", "'unsafe-inline'"],  # Plotly styles its charts inline
        "img-src": ["'self'", "data:", "blob:", "https:", "http:"],  # items' own addresses
        "media-src": ["'self'", "https:", "http:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "annotations.accounts.tokens.HashedTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "annotations.site.negotiation.AnyAccept",
    "EXCEPTION_HANDLER": "annotations.faults.api_error",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Tallyard",
    "DESCRIPTION": "Send `Authorization: Token …` with each request.",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SCHEMA_PATH_PREFIX": r"/api/(projects/\{project_id\}/)?",
    "ENUM_NAME_OVERRIDES": {
        "QuestionKind": "annotations.projects.serializers.KIND_NAMES",
        "KindEnum": "annotations.models.Import.Kind",
    },
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "/static/icon.svg",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "annotations": {"level": env.str("TALLYARD_LOG_LEVEL", "INFO")},
        "django": {"handlers": [], "level": "WARNING"},
        "waitress.queue": {"level": "ERROR"},
    },
}
