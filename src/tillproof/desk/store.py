"""The desk's tables. They share the guard's file, and its transactions."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    ColumnElement,
    Connection,
    Integer,
    MetaData,
    Table,
    Text,
    column,
    func,
    inspect,
    select,
    table,
)

from tillproof.core.errors import InputError
from tillproof.desk.records import Request, Setup
from tillproof.guard import NotFoundError

FORMAT = 1
_metadata = MetaData()

formats = Table("desk_format", _metadata, Column("format", Integer, nullable=False))

setups = Table(
    "desk_setup",
    _metadata,
    Column("edition", Integer, primary_key=True),
    Column("document", Text, nullable=False),
)

requests = Table(
    "desk_requests",
    _metadata,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    # A proposal that the owner has neither approved nor dismissed.
    Column("is_undecided", Boolean, nullable=False, index=True),
    Column("document", Text, nullable=False),
)

# Goods that are reserved or bought.
holds = Table(
    "desk_holds",
    _metadata,
    Column("commitment_id", Text, primary_key=True),
    Column("sku", Text, primary_key=True),
    Column("quantity", BigInteger, nullable=False),
    # The catalogue's figure that it is taken from.
    Column("stock", BigInteger),
    Column("expires_at_s", BigInteger, nullable=False),
    Column("by_assistant", Boolean, nullable=False),
)

# Commitments whose orders went with an earlier twin.
forgotten = Table("desk_forgotten", _metadata, Column("commitment_id", Text, primary_key=True))

_QUERIED = ("id", "state", "currency", "amount_minor", "refunded_minor", "payment_id")
commitments = table("guard_commitments", *map(column, _QUERIED))


def prepare(connection: Connection, name: str) -> None:
    if not inspect(connection).has_table(formats.name):
        _metadata.create_all(connection, checkfirst=False)
        connection.execute(formats.insert().values(format=FORMAT))
    elif (found := connection.scalar(select(formats.c.format))) != FORMAT:
        message = f"The desk's tables in {name} have format {found}, from a newer release."
        raise InputError(message, "Upgrade tillproof. Nothing was changed.")


def setup_edition(connection: Connection) -> int:
    """0 until a desk has been started."""
    return connection.scalar(select(setups.c.edition)) or 0


def read_setup(connection: Connection) -> Setup:
    return Setup.model_validate_json(connection.scalars(select(setups.c.document)).one())


def write_setup(connection: Connection, setup: Setup) -> None:
    edition = setup_edition(connection) + 1
    connection.execute(setups.delete())
    connection.execute(setups.insert().values(edition=edition, document=setup.model_dump_json()))


def find(connection: Connection, request_id: str) -> Request | None:
    if not (request_id.isascii() and request_id.isalnum()):
        return None
    document = connection.scalar(select(requests.c.document).where(requests.c.id == request_id))
    return None if document is None else Request.model_validate_json(document)


def get(connection: Connection, request_id: str) -> Request:
    if request := find(connection, request_id):
        return request
    raise NotFoundError(f"There is no request {request_id!r:.40}.")


def add(connection: Connection, request: Request) -> None:
    row = {"id": request.id, "is_undecided": request.proposer is not None}
    connection.execute(requests.insert().values(**row, document=request.model_dump_json()))


def save(connection: Connection, request: Request) -> Request:
    update = requests.update().where(requests.c.id == request.id)
    connection.execute(update.values(document=request.model_dump_json()))
    return request


def mark_decided(connection: Connection, request_id: str) -> None:
    update = requests.update().where(requests.c.id == request_id)
    connection.execute(update.values(is_undecided=False))


def undecided(connection: Connection) -> list[Request]:
    return _newest(connection, requests.c.is_undecided)


def decided(connection: Connection, limit: int, offset: int) -> list[Request]:
    return _newest(connection, ~requests.c.is_undecided, limit, offset)


def proposals(connection: Connection, limit: int) -> list[Request]:
    return _newest(connection, _field("proposer").is_not(None), limit)


def being_planned(connection: Connection) -> list[Request]:
    return _newest(connection, _field("is_planning") == 1)


def _field(name: str) -> ColumnElement[object]:
    return func.json_extract(requests.c.document, f"$.{name}")


def _newest(
    connection: Connection, which: ColumnElement[bool], limit: int | None = None, offset: int = 0
) -> list[Request]:
    query = select(requests.c.document).where(which).order_by(requests.c.number.desc())
    documents = connection.scalars(query.limit(limit).offset(offset))
    return [Request.model_validate_json(document) for document in documents]
