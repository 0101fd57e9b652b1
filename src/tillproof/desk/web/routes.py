"""Which address does what. Every request passes the door first."""

import hashlib
import logging
from collections.abc import Awaitable, Callable
from importlib.resources import files

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from tillproof.core.errors import InputError, TillproofError
from tillproof.desk.office import Office
from tillproof.desk.web.door import HEADERS, Door, Form, TurnedAway, origin_of
from tillproof.desk.web.pages import Pages, status_of

logger = logging.getLogger(__name__)

_Handler = Callable[[Request, Form], Response]
_NO_SUCH_PAGE = (404, "There is no such page", "Your requests are on the first page.")
_FILES = {"desk.css": "text/css", "icon.svg": "image/svg+xml"}


def make_app(office: Office, door: Door) -> Starlette:
    site = _Site(office, door)

    def route(method: str, path: str, handler: _Handler, *, is_open: bool = False) -> Route:
        return Route(path, site.guarded(handler, is_open=is_open), methods=[method])

    async def astray(request: Request, _error: Exception) -> Response:
        return await site.guarded(_no_such_page, is_open=True)(request)

    routes = [
        route("GET", "/login", site.log_in, is_open=True),
        route("GET", "/static/{name}", _file, is_open=True),
        route("GET", "/", site.home),
        route("GET", "/catalogue", site.catalogue),
        route("GET", "/requests/{id}", site.show),
        route("GET", "/requests/{id}/return", site.come_back),
        route("POST", "/catalogue", site.recount),
        route("POST", "/requests", site.ask),
        route("POST", "/requests/{id}/{action}", site.act),
    ]
    app = Starlette(routes=routes, exception_handlers={HTTPException: astray})
    app.router.redirect_slashes = False  # That would answer before the Host is checked.
    return app


class _Site:
    def __init__(self, office: Office, door: Door) -> None:
        self._office = office
        self._door = door
        self._pages = Pages(office, door.form_token)

    def guarded(
        self, handler: _Handler, *, is_open: bool
    ) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            try:
                self._door.check_host(request)
                if not is_open:
                    self._door.check_login(request)
                has_form = request.method == "POST" and not is_open
                form = await self._door.read_form(request) if has_form else Form()
                response = await run_in_threadpool(handler, request, form)
            except TurnedAway as refusal:
                response = self._pages.message(refusal.status, refusal.title, refusal.advice)
            except TillproofError as error:
                response = self._pages.message(status_of(error), error.message, error.hint)
            except Exception:
                logger.exception("The desk broke on a %s.", request.method)
                advice = "The terminal has the cause. A payment's own page shows where it stands."
                response = self._pages.message(500, "The desk broke", advice)
            response.headers.update(HEADERS)
            return response

        return endpoint

    def log_in(self, request: Request, _form: Form) -> Response:
        response = RedirectResponse("/", 303)
        self._door.log_in(request.query_params.get("key", ""), response)
        return response

    def home(self, request: Request, _form: Form) -> Response:
        typed, page = Form(), request.query_params.get("page", "")
        if like := request.query_params.get("like"):
            earlier = self._office.desk.request(like)
            if not earlier.proposer:  # An assistant's words must not pass for the owner's.
                typed = Form(text=earlier.text, budget=str(earlier.budget.amount))
        return self._pages.home(typed, page=max(_number(page), 1))

    def catalogue(self, request: Request, _form: Form) -> Response:
        return self._pages.catalogue(request.query_params.get("q", "")[:200])

    def recount(self, _request: Request, _form: Form) -> Response:
        self._office.desk.recount()
        return RedirectResponse("/catalogue", 303)

    def show(self, request: Request, _form: Form) -> Response:
        return self._pages.request(request.path_params["id"], request.query_params.get("news", ""))

    def come_back(self, request: Request, _form: Form) -> Response:
        """The one GET that acts, and only on what the owner has approved twice."""
        request_id = self._office.desk.request(request.path_params["id"]).id
        try:
            self._office.paying.take(request_id, request.query_params.get("token", ""))
        except TillproofError as error:
            return self._pages.request(request_id, error=error)
        return _to_request(request_id)

    def ask(self, _request: Request, form: Form) -> Response:
        # The same form sent twice is one request.
        sent = repr((form["nonce"], form["text"], form["budget"]))
        request_id = hashlib.sha256(sent.encode()).hexdigest()[:16]
        try:
            self._office.asking.ask(request_id, form["text"], form["budget"])
        except TillproofError as error:
            return self._pages.home(form, error=error)
        return _to_request(request_id)

    def act(self, request: Request, form: Form) -> Response:
        request_id = self._office.desk.request(request.path_params["id"]).id
        action = request.path_params["action"]
        try:
            if action == "checkout":
                return self._check_out(request_id, form, origin_of(request))
            return _to_request(request_id, self._carry_out(action, request_id, form))
        except TillproofError as error:
            # What was typed belongs to the page that it was typed on.
            typed = form if isinstance(error, InputError) or action == "rewrite" else None
            return self._pages.request(request_id, error=error, typed=typed)

    def _carry_out(self, action: str, request_id: str, form: Form) -> str:
        """Returns the name of the news for the next page, if there is any."""
        asking, deciding, paying = self._office.asking, self._office.deciding, self._office.paying
        seen, shown = _number(form["attempts"]), form["fingerprint"]
        match action:
            case "answer":
                typed = enumerate(form.numbered("answer"))
                answers = [text.strip() or form[f"pick-{at}"] for at, text in typed]
                asking.answer(request_id, seen, answers)
            case "retry":
                asking.try_again(request_id, seen)
            case "rewrite":
                asking.rewrite(request_id, seen, form["text"], form["budget"])
            case "quote":
                deciding.quote_again(request_id)
            case "edit":
                is_new = deciding.edit(request_id, shown, form.numbered("quantity"))
                return "edited" if is_new else "unedited"
            case "approve":
                quantities = form.numbered("quantity")
                ticked = [at for at in range(len(quantities)) if form[f"confirm-{at}"]]
                deciding.approve(request_id, shown, quantities, ticked)
            case "cancel":
                deciding.cancel(request_id)
            case "check":
                return "" if paying.check(request_id) else "same"
            case "accept":
                paying.accept(request_id)
            case "set-aside":
                paying.set_aside(request_id)
            case _:
                raise TurnedAway(*_NO_SUCH_PAGE)
        return ""

    def _check_out(self, request_id: str, form: Form, origin: str) -> Response:
        page = f"{origin}/requests/{request_id}"
        address = self._office.paying.checkout(
            request_id,
            form["fingerprint"],
            (f"{page}/return", f"{page}?news=left"),
            lose_reply=bool(form["lose-reply"]),
        )
        return self._pages.leaving(request_id, address) if address else _to_request(request_id)


def _no_such_page(_request: Request, _form: Form) -> Response:
    raise TurnedAway(*_NO_SUCH_PAGE)


def _file(request: Request, form: Form) -> Response:
    if (name := request.path_params["name"]) not in _FILES:
        return _no_such_page(request, form)
    content = files(__package__).joinpath("static", name).read_bytes()
    return Response(content, media_type=_FILES[name])


def _to_request(request_id: str, news: str = "") -> Response:
    return RedirectResponse(f"/requests/{request_id}{news and f'?news={news}'}", 303)


def _number(text: str) -> int:
    return int(text) if text.isascii() and text.isdigit() and len(text) < 7 else -1
