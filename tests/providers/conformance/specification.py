"""Where one answer breaks PayPal's OpenAPI files."""

import json
import re
from dataclasses import dataclass
from functools import cache, lru_cache

from providers.conformance import SOURCES

OPENAPI = SOURCES / "openapi"


@dataclass(frozen=True)
class Breach:
    operation: str
    status: int
    place: str
    problem: str

    def __str__(self):
        return f"{self.operation} {self.status} {self.place}: {self.problem}"


@lru_cache(maxsize=1024)
def breaches(method, path, status, body):
    """Empty also for a call that the files do not describe, such as a token or a page."""
    operation = find_operation(method, path)
    if operation is None:
        return []
    return [Breach(operation, status, *found) for found in _problems(operation, status, body)]


def find_operation(method, path):
    call = f"{method} /{path.strip('/')}"
    return next((name for name, (fits, *_) in _operations().items() if fits(call)), None)


def _problems(operation, status, body):
    responses = _operations()[operation][1]
    listed = str(status) if str(status) in responses else "default"
    if listed == "default" and status < 400:
        yield "status", "is not listed"
        listed = min(responses)
    validator = _validator(operation, listed)
    if validator is None:
        if body and status < 400:
            yield "body", "should be empty"
        return
    try:
        value = json.loads(body)
    except ValueError:
        yield "body", "is not JSON"
        return
    for error in validator.iter_errors(value):
        steps = ("[]" if isinstance(step, int) else f".{step}" for step in error.absolute_path)
        yield "body" + "".join(steps), _brief(error)


def _brief(error):
    if error.validator == "required":
        return error.message
    shown = error.instance
    if isinstance(shown, dict):
        shown = shown.get("name") or shown.get("error") or sorted(shown)
    return f"{shown!r:.80} breaks {error.validator}"


@cache
def _operations():
    found = {}
    for file in sorted(OPENAPI.glob("*.json")):
        document = json.loads(file.read_bytes(), object_hook=_without_prose)
        for template, methods in document["paths"].items():
            for method, described in methods.items():
                name = re.sub(r"\{\w+\}", "{id}", f"{method.upper()} {template}")
                fits = re.compile(name.replace("{id}", "[^/]*")).fullmatch
                found[name] = fits, described["responses"], document["components"]
    return found


def _without_prose(node):
    """The files fix the very sentences of errors. See the first of the departures."""
    properties = node.get("properties", {})
    for name in ("message", "description"):
        if isinstance(properties.get(name), dict):
            properties[name].pop("enum", None)
    # With the sentences gone, a choice of errors is a choice of issues, and far quicker.
    choices = [choice.get("properties", {}) for choice in node.get("anyOf", ())]
    if choices and all({*choice} <= {"issue", "description"} for choice in choices):
        issues = [choice.get("issue", {}).get("enum") for choice in choices]
        if all(issues):
            return {"properties": {"issue": {"enum": [name for each in issues for name in each]}}}
    return node


@cache
def _validator(operation, listed):
    from jsonschema import Draft4Validator

    _, responses, components = _operations()[operation]
    response = responses[listed]
    if "$ref" in response:
        response = components["responses"][response["$ref"].rpartition("/")[2]]
    schema = response.get("content", {}).get("application/json", {}).get("schema")
    return Draft4Validator({"allOf": [schema], "components": components}) if schema else None
