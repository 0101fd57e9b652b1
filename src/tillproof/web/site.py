"""What the pages and the API share. All that changes anything goes through `Actions`."""

from dataclasses import dataclass

from tillproof.store.database import Database
from tillproof.web.actions import Actions
from tillproof.web.settings import Settings
from tillproof.web.visitors import Keys


@dataclass(frozen=True)
class Site:
    database: Database
    settings: Settings
    keys: Keys
    actions: Actions

    @classmethod
    def of(cls, database: Database, settings: Settings) -> "Site":
        keys = Keys(settings)
        return cls(database, settings, keys, Actions(database, settings, keys))
