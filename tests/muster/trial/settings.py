from muster.settings import *  # noqa: F403
from muster.settings import INSTALLED_APPS

INSTALLED_APPS += ["tests.muster.trial"]
ROOT_URLCONF = "tests.muster.trial.urls"
