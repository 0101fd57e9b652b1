"""A run as JSON: the saved form, with its counts added."""

import json
from typing import Any

from tillproof.core.results import Run, Verdict


def as_document(run: Run) -> dict[str, Any]:
    counts = {verdict.value: len(run.having(verdict)) for verdict in Verdict}
    return {**run.model_dump(mode="json"), "summary": {**counts, "bugs": len(run.bugs())}}


def dumps(document: dict[str, Any]) -> str:
    return json.dumps(document, indent=2) + "\n"
