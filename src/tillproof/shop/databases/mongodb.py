"""A copy of a MongoDB database. It needs none of its client programs."""

from itertools import groupby
from pathlib import Path
from typing import Any

import bson
import pymongo
from pymongo.errors import PyMongoError

from tillproof.shop.databases.address import Server
from tillproof.shop.databases.programs import become, check_is_the_copy, program

FAILURES = (PyMongoError,)
_PATIENCE_MS = 10_000
_AS_STORED: bson.CodecOptions[Any] = bson.CodecOptions(
    datetime_conversion=bson.DatetimeConversion.DATETIME_AUTO
)


def reach(source: Server) -> None:
    with _connect(source) as client:
        client[source.name].list_collection_names()


def take(source: Server, dump: Path) -> None:
    with _connect(source) as client, dump.open("wb") as file:
        database = client.get_database(source.name, _AS_STORED)
        for listed in database.list_collections():
            name, options = listed["name"], listed["options"]
            if name.startswith("system."):
                continue
            file.write(bson.encode({"command": {"create": name, **options}}))
            if listed["type"] == "view":
                continue
            file.writelines(
                bson.encode({"in": name, "put": each}) for each in database[name].find()
            )
            if indexes := [i for i in database[name].list_indexes() if i["name"] != "_id_"]:
                file.write(bson.encode({"command": {"createIndexes": name, "indexes": indexes}}))


def serve(data: Path, port: int) -> None:
    data.mkdir(parents=True, exist_ok=True)
    listening = ("--port", port, "--bind_ip", "127.0.0.1", "--nounixsocket")
    become([program("mongod"), "--quiet", "--dbpath", data, *listening])


def fill(source: Server, dump: Path, data: Path, port: int) -> None:
    copy = Server("mongodb", source.name, "127.0.0.1", port)
    with _connect(copy) as client, dump.open("rb") as file:
        started = client.admin.command("getCmdLineOpts")["parsed"]
        check_is_the_copy(started.get("storage", {}).get("dbPath", ""), data)
        database = client.get_database(source.name, _AS_STORED)
        for name, entries in groupby(
            bson.decode_file_iter(file, _AS_STORED), lambda e: e.get("in")
        ):
            if name:
                documents = (entry["put"] for entry in entries)
                database[name].insert_many(documents, bypass_document_validation=True)
            for entry in () if name else entries:
                database.command(entry["command"])


def _connect(server: Server) -> pymongo.MongoClient[Any]:
    address = server.address(with_password=True)
    return pymongo.MongoClient(address, serverSelectionTimeoutMS=_PATIENCE_MS)
