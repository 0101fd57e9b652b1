"""What the routes share."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.templating import Jinja2Templates

from tillproof.guard import GuardError, InvalidError, NotAllowedError

_templates = Jinja2Templates(Path(__file__).parent / "templates")


@dataclass
class Visit:
    request: Request
    body: bytes
    fields: dict[str, str]

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "")

    def number(self, name: str) -> int:
        if not (self[name].isdecimal() and len(self[name]) < 10):
            raise InvalidError(f"The {name} must be a whole number.")
        return int(self[name])


def route(method: str, path: str, view: Callable[[Visit], Response]) -> Route:
    """The guard blocks, so each view runs in a thread."""

    async def endpoint(request: Request) -> Response:
        if method == "POST" and request.headers.get("sec-fetch-site") == "cross-site":
            raise NotAllowedError("That form came from another site.")
        body = await request.body()
        form = {name: str(value) for name, value in (await request.form()).items()}
        fields = {**request.query_params, **form, **request.path_params}
        return await run_in_threadpool(view, Visit(request, body, fields))

    return Route(path, endpoint, methods=[method])


def page(request: Request, name: str, status: int = 200, **shown: object) -> Response:
    return _templates.TemplateResponse(request, f"{name}.html", shown, status)


def refusal(request: Request, error: Exception) -> Response:
    assert isinstance(error, GuardError)
    # A hint is for the owner, and can name the database or another purchase.
    return page(request, "message", error.status, message=error.message)
