"""Fills the templates. Nothing here changes what is stored."""

import secrets
from datetime import datetime
from decimal import Decimal

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from starlette.responses import HTMLResponse, Response

from tillproof.core.errors import InputError, TillproofError
from tillproof.core.money import Money
from tillproof.desk import entering, store
from tillproof.desk.asking import REWRITABLE
from tillproof.desk.catalogue import Catalogue
from tillproof.desk.office import Office
from tillproof.desk.planning.questions import parts_of
from tillproof.desk.stages import UNPAID, Standing
from tillproof.desk.web.door import Form
from tillproof.desk.web.wording import LOOKS, NEWS
from tillproof.guard import GuardError, State
from tillproof.report.plain import plain

_REQUESTS_A_PAGE = 25
_MOST_PRODUCTS = 200


def status_of(error: TillproofError) -> int:
    if isinstance(error, GuardError):
        return error.status
    return 400 if isinstance(error, InputError) else 503


class Pages:
    def __init__(self, office: Office, form_token: str) -> None:
        self._office = office
        self._desk = office.desk
        self._form_token = form_token

    def home(self, typed: Form, page: int = 1, error: TillproofError | None = None) -> Response:
        skipped = (page - 1) * _REQUESTS_A_PAGE
        listed = self._desk.standings(lambda c: store.decided(c, _REQUESTS_A_PAGE + 1, skipped))
        catalogue = self._desk.catalogue()
        return self._inside(
            "home.html",
            error,
            typed=typed,
            nonce=secrets.token_hex(8),
            catalogue=catalogue,
            example=_example(catalogue),
            left_of_limit=self._desk.left_of_limit(),
            proposals=self._desk.standings(store.undecided),
            standings=listed[:_REQUESTS_A_PAGE],
            page=page,
            has_more=len(listed) > _REQUESTS_A_PAGE,
        )

    def catalogue(self, words: str) -> Response:
        catalogue = self._desk.catalogue()
        found = catalogue.search(words, _MOST_PRODUCTS) if words.strip() else catalogue.products
        return self._inside(
            "catalogue.html",
            None,
            catalogue=catalogue,
            words=words,
            # A search withholds a suspect product's text, which is for models and not the owner.
            products=[catalogue.get(product.sku) for product in found[:_MOST_PRODUCTS]],
            available=self._desk.available(),
        )

    def request(
        self,
        request_id: str,
        news: str = "",
        error: TillproofError | None = None,
        typed: Form | None = None,
    ) -> Response:
        standing = self._desk.standing(request_id)
        request, stage, look = standing.request, standing.stage, LOOKS[standing.stage]
        can_try = self._office.asking.can_try(request)
        response = self._inside(
            f"stages/{look.template}.html",
            error,
            standing=standing,
            request=request,
            stage=stage,
            look=look,
            news=NEWS.get((news, stage)),
            typed=typed or Form(),
            can_try=can_try,
            can_rewrite=can_try and stage in REWRITABLE,
            can_quote=self._office.deciding.can_quote(standing),
            **self._of_quote(standing),
        )
        if stage in ("planning", State.CAPTURING):
            response.headers["Refresh"] = f"2; url=/requests/{request.id}"
        return response

    def leaving(self, request_id: str, address: str) -> Response:
        """A page and no redirect, so that `form-action` need not name each of PayPal's hosts."""
        return self._inside("leaving.html", None, request_id=request_id, address=address)

    def message(self, status: int, title: str, advice: str) -> Response:
        """For anybody, so it holds no token and nothing that is stored."""
        return self._render("message.html", status, title=title, advice=advice)

    def _of_quote(self, standing: Standing) -> dict[str, object]:
        quote, plan, paypal = standing.quote, standing.request.plan, self._office.account.paypal
        planned = {line.sku.casefold(): line for line in plan.lines} if plan else {}
        facts: dict[str, object] = {"quote": quote, "planned": planned}
        if quote is None:
            return facts | {"catalogue": self._desk.catalogue()}
        log = self._desk.guard.log(quote.id)
        quantities = {line.sku.casefold(): line.quantity for line in quote.items}
        return facts | {
            "log": log,
            "alike": standing.stage in UNPAID and self._desk.same_goods_as(quote),
            "was_unknown": any(entry.after is State.UNKNOWN for entry in log),
            "was_in_doubt": self._office.deciding.was_in_doubt(quote),
            "is_edited": quantities != {sku: line.quantity for sku, line in planned.items()},
            "is_armed": paypal.is_armed(quote.id),
            "is_rehearsal": paypal.is_silent(quote.payment_id),
        }

    def _inside(self, template: str, error: TillproofError | None, **facts: object) -> Response:
        return self._render(
            template,
            status_of(error) if error else 200,
            error=error,
            token=self._form_token,
            owner=self._office.owner,
            blocking=self._desk.unresolved(),
            **facts,
        )

    def _render(self, template: str, status: int, **facts: object) -> Response:
        office = self._office
        everywhere = {
            "backend": office.desk.backend,
            "backend_label": office.account.label,
            "planner": office.asking.planner,
            "attempts": office.asking.attempts,
        }
        return HTMLResponse(_templates.get_template(template).render(everywhere | facts), status)


def _example(catalogue: Catalogue) -> str:
    some = zip((4, 2), catalogue.search("", 2), strict=False)
    return "For example: " + ", ".join(f"{count} × {each.name[:60]}" for count, each in some)


def _as_text(value: object) -> object:
    return plain(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _money(amount: Decimal, currency: str) -> str:
    return str(Money(amount=amount, currency=currency))


def _local(at: datetime, form: str = "%d %b %Y, %H:%M %Z") -> str:
    return at.astimezone().strftime(form)


_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_as_text,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {"money": _money, "local": _local}
_templates.globals |= {
    "LOOKS": LOOKS,
    "parts_of": parts_of,
    "LONGEST_REQUEST": entering.LONGEST_REQUEST,
    "LONGEST_ANSWER": entering.LONGEST_ANSWER,
}
