"""The shop's own tables. They share the guard's database, and its transactions."""

from sqlalchemy import JSON, Column, Connection, Integer, MetaData, Table, Text, select

from .goods import PRICES

_FIRST_STOCK = 1000
_metadata = MetaData()

carts = Table(
    "carts",
    _metadata,
    Column("id", Text, primary_key=True),
    Column("lines", JSON, nullable=False),
    Column("coupon", Text, nullable=False),
)
stock = Table(
    "stock",
    _metadata,
    Column("sku", Text, primary_key=True),
    Column("quantity", Integer, nullable=False),
)
spent_coupons = Table("spent_coupons", _metadata, Column("code", Text, primary_key=True))
# It has no unique key, so that a second shipment would show in a proof.
shipments = Table("shipments", _metadata, Column("purchase", Text, nullable=False, index=True))


def create(connection: Connection) -> None:
    _metadata.create_all(connection)
    for sku in PRICES.keys() - set(connection.scalars(select(stock.c.sku))):
        connection.execute(stock.insert().values(sku=sku, quantity=_FIRST_STOCK))
