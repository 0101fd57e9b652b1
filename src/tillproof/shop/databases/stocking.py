"""Fills the shelves of a copy, since a proof places hundreds of orders."""

from typing import Any

ENOUGH = 1000
_PLENTY = 30_000  # It fits a small integer.


def restock(address: str, table: str, column: str) -> None:
    """What is sold out stays so."""
    if address.startswith("mongodb"):
        import pymongo

        with pymongo.MongoClient[Any](address) as client:
            low = {column: {"$gt": 0, "$lt": ENOUGH}}
            client.get_default_database()[table].update_many(low, {"$set": {column: _PLENTY}})
        return
    import sqlalchemy

    from tillproof.shop.databases.connecting import connected

    shelves = sqlalchemy.table(table, count := sqlalchemy.column(column, sqlalchemy.Integer))
    with connected(address) as connection:
        filling = shelves.update().where(count > 0, count < ENOUGH)
        connection.execute(filling.values({column: _PLENTY}))
        connection.commit()
