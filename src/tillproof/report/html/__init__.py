"""Runs as one HTML file that needs no network and no script."""

from collections.abc import Callable
from functools import partial

from jinja2 import BaseLoader, ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from tillproof.core.results import Run, Verdict
from tillproof.report import findings, story
from tillproof.report.coverage import covered
from tillproof.report.html.bugs import bugs_of
from tillproof.report.html.pictures import Album
from tillproof.report.plain import plain


def dumps(*runs: Run) -> str:
    pages = environment()
    pages.globals["bugs_of"] = partial(bugs_of, album=Album().take)
    return pages.get_template("page.html").render(runs=runs)


def environment(*loaders: BaseLoader, as_text: Callable[[str], str] = plain) -> Environment:
    """The report's templates, and those of `loaders`. Every value goes through `as_text`."""
    pages = Environment(
        loader=ChoiceLoader([PackageLoader(__name__, "templates"), *loaders]),
        autoescape=True,
        auto_reload=False,
        finalize=lambda value: value if isinstance(value, Markup) else as_text(str(value)),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.globals.update(Verdict=Verdict, findings=findings, story=story, covered=covered)
    return pages
