"""The versions of a monitor's path. The newest is the one in use."""

from datetime import datetime

from sqlalchemy.orm import Session

from tillproof.learn import path_file
from tillproof.store.queries import path_version
from tillproof.store.schema import Monitor, PathVersion


def save(session: Session, monitor: Monitor, text: str, origin: str, now: datetime) -> None:
    """Numbers it after the last, in its text as well, so that an export carries its number."""
    path, difference = path_file.loads(text), ""
    if last := path_version(session, monitor):
        if path.version <= last.number:
            path = path.model_copy(update={"version": last.number + 1})
            text = path_file.with_heal(text, path)
        difference = path_file.difference(path_file.loads(last.text), path)
    version = PathVersion(monitor_id=monitor.id, number=path.version, saved=now, origin=origin)
    version.text, version.difference = text, difference
    session.add(version)
    monitor.version = path.version
