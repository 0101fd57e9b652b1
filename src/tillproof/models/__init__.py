"""The one door to language models, with spending caps."""

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING

from tillproof.core.errors import InputError
from tillproof.core.extras import missing_extra
from tillproof.models.endpoints import find_endpoint
from tillproof.models.outcome import Ending, Outcome, ToolError

if TYPE_CHECKING:
    from pydantic_ai.models import Model

    from tillproof.models.model import LanguageModel

__all__ = ["Ending", "Outcome", "ToolError", "open_model"]


def open_model(name: "str | Model") -> "LanguageModel":
    """Takes a name such as `anthropic:NAME`, or a model of pydantic-ai's."""
    if not all(map(find_spec, ("pydantic_ai", "anthropic", "openai"))):
        raise missing_extra(InputError, "Using a model", "models")
    source = find_endpoint(name, os.environ) if isinstance(name, str) else name
    from tillproof.models.model import LanguageModel

    return LanguageModel(source)
