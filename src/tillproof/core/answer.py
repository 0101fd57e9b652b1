"""What a question about stored runs gets."""

from tillproof.core.record import Record
from tillproof.core.spending import Usage


class Citation(Record):
    """What the store says of a run that the answer rests on, whatever the answer says."""

    run: str
    outcome: str
    headline: str
    scenario: str | None = None
    verdict: str | None = None
    """The scenario's. `outcome` is the whole run's."""


class MonitorCitation(Record):
    monitor: str
    status: str
    detail: str


class Answer(Record):
    text: str
    model: str | None = None
    """None for the plain explanation."""
    citations: tuple[Citation, ...] = ()
    monitors: tuple[MonitorCitation, ...] = ()
    notes: tuple[str, ...] = ()
    """Such as why the model's answer is not shown."""
    usage: Usage = Usage()
