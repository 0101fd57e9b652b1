"""Run by alembic, inside the transaction and the lock that `Database` holds."""

from alembic import context

from tillproof.store.schema import VERSION_TABLE, Base

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    version_table=VERSION_TABLE,
    transactional_ddl=True,
)
context.run_migrations()
