"""The base of what a tool returns."""

from pydantic import BaseModel, ConfigDict


class Answer(BaseModel):
    # The docstrings of fields become descriptions in the tool's output schema.
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)
