"""Questions about one stored run, or about all."""

from typing import Annotated

from fastapi import APIRouter, Form
from starlette.requests import Request
from starlette.responses import Response

from tillproof.core.answer import Answer
from tillproof.core.errors import TillproofError
from tillproof.store import runs
from tillproof.web.pages.rendering import Refusal, render
from tillproof.web.site import Site
from tillproof.web.visitors import visitor_of


def add_routes(pages: APIRouter, site: Site) -> None:
    def page(
        request: Request,
        run: str,
        question: str = "",
        answer: Answer | None = None,
        refusal: Refusal | None = None,
    ) -> Response:
        with site.database.reading() as session:
            about = runs.summary(session, run) if run else None
        return render(
            site, request, "ask.html", 200, refusal, about=about, question=question, answer=answer
        )

    @pages.get("/ask")
    def form(request: Request, run: str = "") -> Response:
        return page(request, run)

    @pages.post("/ask")
    def ask(
        request: Request, question: Annotated[str, Form()] = "", run: Annotated[str, Form()] = ""
    ) -> Response:
        try:
            answer = site.actions.ask(visitor_of(request), question, run or None)
        except TillproofError as error:
            return page(request, run, question, refusal=Refusal("ask", error))
        return page(request, run, question, answer)
