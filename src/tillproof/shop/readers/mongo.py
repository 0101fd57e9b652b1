"""Rows from MongoDB."""

from collections.abc import Sequence
from typing import Any

from tillproof.core.errors import suggest
from tillproof.shop.actions import Visitor, to_json
from tillproof.shop.readers.rows import TIMEOUT_S, Row, RowSource, Section, missing_driver
from tillproof.shop.running import RunningShop
from tillproof.shop.templates import Values, fill, fill_json

try:
    import pymongo
    from bson import json_util
    from bson.errors import BSONError
    from pymongo.errors import ConnectionFailure, PyMongoError
except ImportError:
    raise missing_driver("mongo") from None

_WRITING_STAGES = {"$out", "$merge"}


class MongoRows(RowSource):
    def __init__(self, shop: RunningShop, section: Section = "orders") -> None:
        super().__init__(shop.file, section)
        self._redact = shop.commands.redact
        assert self._spec.mongo is not None
        self._collection = self._spec.mongo.collection
        self._pipeline = self._spec.mongo.pipeline or [{"$match": self._spec.mongo.filter}]
        if any(_WRITING_STAGES & stage.keys() for stage in self._pipeline):
            raise self.error("A reader may not write.", "Remove $out or $merge.")
        try:
            address = fill(self._address, shop.values)
            self._client = pymongo.MongoClient[Any](
                address, timeoutMS=TIMEOUT_S * 1000, connect=False
            )
            self._database = self._client.get_default_database()
        except (PyMongoError, ValueError):
            hint = 'Write it like "mongodb://127.0.0.1:27017/shop", with the database\'s name.'
            raise self.error("This is no MongoDB address.", hint, self._database_key) from None

    def rows(self, visitor: Visitor | None, values: Values) -> Sequence[Row]:
        try:
            # Through Extended JSON, a filter can say { "$oid" = "..." }.
            pipeline = json_util.loads(to_json(fill_json(self._pipeline, values)))
            with self._database[self._collection].aggregate(pipeline) as found:
                return self._all_of(found)
        except ConnectionFailure as error:
            message = f"The database cannot be reached: {self._reason(error)}."
            raise self.error(message, "Check its address.", self._database_key) from None
        except (PyMongoError, BSONError, ValueError, TypeError) as error:
            message = f"The query failed: {self._reason(error)}."
            raise self.error(message, "Try it in mongosh.") from None

    def why_empty(self) -> str:
        names = self._database.list_collection_names()
        if self._collection in names or not names:
            return ""
        return f"There is no collection {self._collection!r}. {suggest(self._collection, names)}"

    def close(self) -> None:
        self._client.close()

    def _reason(self, error: Exception) -> str:
        return self._redact(str(error)).split(", ")[0].rstrip(".")
