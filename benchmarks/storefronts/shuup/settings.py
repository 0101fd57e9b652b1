"""Shuup's own workbench project, with its mock data and without telemetry."""

import os
from pathlib import Path

from shuup_workbench.settings import base_settings
from shuup_workbench.settings.base_settings import *  # noqa: F403

DATA = Path(os.environ["DATA"])
INSTALLED_APPS = [*base_settings.INSTALLED_APPS, "shuup.testing"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": str(DATA / "db.sqlite3")}}
MEDIA_ROOT = str(DATA / "media")
SHUUP_TELEMETRY_ENABLED = False
