"""docs/limits.md gives the code's own figures."""

import re
from importlib import import_module

from support import ROOT

from tillproof.system.user_files import WAIT_FOR_A_WRITER_S

# For each row of the page, the constants behind its figures, in their order.
ROWS = {
    "Shop file, scenario file or path": ["shop.file.loading.LARGEST_FILE_BYTES"],
    "Nesting in any of these": ["shop.file.syntax.DEEPEST"],
    "A number in any of these": ["shop.file.syntax.MOST_DIGITS"],
    "A quantity in a shop file's basket": ["shop.file.values.MOST_OF_ONE"],
    "A quantity in a step": ["engine.scenario_files.MOST_IN_A_STEP"],
    "`tax_percent`": ["shop.file.values.HIGHEST_TAX_PERCENT"],
    "A time-out or a pause in a shop file": ["shop.file.values.LONGEST_WAIT_S"],
    "A scenario": ["engine.scenario_files.MOST_STEPS"],
    "`times` of a step": ["scenarios.model._MOST_TIMES"],
    "A stage of a path": ["learn.path.MOST_STEPS"],
    "A file that a mutant edits": ["engine.patching.LARGEST_EDITED_BYTES"],
    "`--patch`": ["repair.patches.LARGEST_PATCH_BYTES"],
    "A proposal of actions": ["repair.proposal._LONGEST_TEXT", "repair.proposal._DEEPEST"],
    "Catalogue": [
        "desk.catalogue.files.LARGEST_FILE_BYTES",
        "desk.catalogue.tables.MOST_LINES",
        "desk.catalogue.reading.MOST_PRODUCTS",
    ],
    "Its headings": ["desk.catalogue.tables.HEADER_WITHIN_ROWS"],
    "Its products in JSON": ["desk.catalogue.documents._DEEPEST"],
    "A product's text": [
        "desk.catalogue.reading.LONGEST[sku]",
        "desk.catalogue.reading.LONGEST[unit]",
        "desk.catalogue.reading.LONGEST[name]",
        "desk.catalogue.reading.LONGEST_DESCRIPTION",
    ],
    "A product's price or stock": ["desk.catalogue.numbers.TOO_MUCH"],
    "A scan's baseline": ["scan.baseline.LARGEST_BYTES"],
    "A scanned file": ["scan.tree.LARGEST_FILE_MB"],
    "A `.gitignore`": ["scan.gitignore.LARGEST_BYTES"],
    "A clone for `scan`, unless its flags say more": ["scan.MAX_SIZE_MB", "scan.TIMEOUT_S"],
    "A shop's source, for `init`": [
        "shop.source_files._MOST_FILES",
        "shop.source_files._LARGEST_BYTES",
    ],
    "An answer to a step or an order reader": [
        "shop.transport.LARGEST_PAGE_BYTES",
        "shop.session._MOST_REDIRECTS",
    ],
    "JSON in such an answer": ["shop.extraction.DEEPEST_ANSWER"],
    "A `regex:` expression": ["shop.extraction.LONGEST_SEARCH_S"],
    "An order reader over HTTP": ["shop.readers.http._MOST_PAGES"],
    "A reader's query to a database": [
        "shop.readers.rows.MOST_ROWS",
        "shop.readers.rows.TIMEOUT_S",
    ],
    "What a reader's command prints": ["shop.commands._MOST_OUTPUT_MB"],
    "An order's `effects`": ["shop.readers.rows.MOST_EFFECTS"],
    "A request's body, to the twin, a stub or a control route": [
        "wire.conversation.LARGEST_BODY_BYTES"
    ],
    "JSON for the twin's APIs": [
        "providers.paypal.twin.fields._DEEPEST_BODY",
        "providers.paypal.twin.fields._LARGEST_UNZIPPED_BODY",
    ],
    "A number for a control route": ["server.arguments.MOST_DIGITS"],
    "The twin's clock": ["server.controls._FURTHEST_YEARS"],
    "A request to the dashboard": ["web.gate._LARGEST_BODY_BYTES"],
    "Wrong tokens or access codes": [
        "web.visitors._MOST_WRONG",
        "web.visitors._WRONG_WITHIN_S",
        "web.visitors._MOST_WRONG_CODES",
    ],
    "Visitors' scans, by default": [
        "web.settings.DEFAULT_CAPS[scans].daily",
        "web.settings.DEFAULT_CAPS[scans].monthly",
    ],
    "Visitors' live runs, by default": [
        "web.settings.DEFAULT_CAPS[live runs].daily",
        "web.settings.DEFAULT_CAPS[live runs].monthly",
    ],
    "Visitors' questions, by default": [
        "web.settings.DEFAULT_CAPS[questions].daily",
        "web.settings.DEFAULT_CAPS[questions].monthly",
    ],
    "A repository that a visitor names": [
        "scan.public.CLONE.size_mb",
        "scan.public_clone.MOST_ENTRIES",
        "scan.public_clone.DEEPEST",
    ],
    "Waiting jobs": ["jobs.board.MOST_WAITING", "jobs.board.MOST_SHARDS"],
    "A question to `ask`": ["ask.answering.LONGEST_QUESTION"],
    "A form to the desk": ["desk.web.door._LARGEST_FORM_BYTES", "desk.web.door._MOST_FIELDS"],
    "A request to the desk": [
        "desk.entering.LONGEST_REQUEST",
        "desk.entering.LONGEST_ANSWER",
        "desk.planning.planner.LONGEST_NEED",
    ],
    "A plan, from a model or an assistant": [
        "desk.planning.plan._LONGEST_JSON",
        "desk.planning.plan.MOST_LINES",
        "desk.planning.plan.MOST_OF_ONE",
    ],
    "An assistant's undecided proposals": ["desk.proposing.MOST_UNDECIDED"],
    "The arguments of an MCP call": ["mcp.toolbox.LARGEST_CALL_BYTES"],
    "A model's answer": ["models.line.ANSWER_TOKENS", "models.clients.LARGEST_ANSWER_BYTES"],
    "An event for the guard": ["guard.following.LARGEST_EVENT_BYTES"],
    "A quote of the guard": ["guard.quoting.MOST_ITEMS", "guard.quoting.MOST_OF_ONE"],
}


def value_of(reference):
    module, name, part = re.fullmatch(r"([a-z_.]+)\.([A-Z_]+)(.*)", reference).groups()
    return int(f"{{0{part}}}".format(getattr(import_module(f"tillproof.{module}"), name)))


def test_every_figure_on_the_page_is_the_codes():
    limits, _, rest = (ROOT / "docs/limits.md").read_text("utf-8").partition("## What has no limit")
    stated = {
        name: [int(figure.replace(",", "")) for figure in re.findall(r"\d[\d,]*", most)]
        for name, most in re.findall(r"^\| (.+?) \| (.+) \|$", limits, re.M)
        if name != "Input"
    }
    assert stated == {name: [*map(value_of, references)] for name, references in ROWS.items()}
    assert f"no writer after {WAIT_FOR_A_WRITER_S} s" in rest
