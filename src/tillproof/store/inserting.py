"""An insert that two processes can make at once."""

from collections.abc import Mapping

from sqlalchemy import literal
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from tillproof.store.schema import Base


def insert_new(session: Session, table: type[Base], row: Mapping[str, object]) -> bool:
    """False if its key is taken."""
    is_sqlite = session.get_bind().dialect.name == "sqlite"
    insert = sqlite.insert(table) if is_sqlite else postgresql.insert(table)
    statement = insert.values(row).on_conflict_do_nothing().returning(literal(1))
    return session.scalar(statement) is not None
