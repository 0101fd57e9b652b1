"""The buyer chooses what they are charged."""

import re
from collections.abc import Iterator

from tillproof.core.scanning import Confidence, RuleEntry, Severity
from tillproof.scan.facts.amounts import amounts_sent
from tillproof.scan.flow.events import Act, Api, Flow, Via
from tillproof.scan.flow.names import names, snake, words
from tillproof.scan.flow.values import Shape, Source, Value
from tillproof.scan.project import Project
from tillproof.scan.rule import Hit, Rule, Spot, spot
from tillproof.scan.strings import live
from tillproof.scan.syntax import Kind, Language, Module, Node

_FREELY_CHOSEN = words(
    "donat\\w* tips? top_?up deposit\\w* wallet recharge add_funds contribut\\w* pledge spende\\w*"
)
_CREATES = re.compile(r"(?:actions?|rest)_(?:order|payment)_create$")
_CREATED = ("order", "payment")
_WHOLE = frozenset({"purchase_units", "transactions"})
_BODIES = ("body", "payload", "json", "get_json")
# A form turns an id into its record. Posted lines come as a list, named in the plural.
_OF_A_CHOSEN_RECORD = re.compile(
    r"(?:cleaned|validated)_data\.(?:\w+\.)*(?!amount\.)\w*[^s.]\.\w+$"
)
_STAFF = words("admin staff")
_A_SUM = words("prices? amount amt total subtotal cost sum value fee monto precio preis")
_NO_SUM = words("id quantity qty count currency tip donation")
# From 2 up, since less may be a rate, and no power of ten, which may turn units into cents.
_A_PRICE = re.compile(r"(?!10*(?:\.0*)?[a-z]?$)(?:[2-9]|[1-9]\d+)(?:\.\d+)?[a-z]?", re.I)
_A_COUNT = names("credits coins tokens points seats months days nights hours")


def check(project: Project) -> Iterator[Hit]:
    for flow in project.flows:
        if not _FREELY_CHOSEN.search(flow.described) and not _STAFF.search(flow.described):
            yield from _on_the_server(flow)
    for module in project.modules:
        if not _FREELY_CHOSEN.search(snake(module.path)):
            yield from _in_the_browser(module)


def _on_the_server(flow: Flow) -> Iterator[Hit]:
    # Express Checkout names the sum again when it takes the payment.
    charges = [Act.CAPTURE] if any(one.api is Api.CLASSIC for one in flow.operations) else []
    sent = [
        (put.at, put.value)
        for put, is_total in amounts_sent(flow, Act.CREATE, Act.UPDATE, *charges)
        if is_total
    ]
    sent += [
        (put.at, put.value) for put in flow.puts if put.key in _WHOLE and flow.doing(Act.CREATE)
    ]
    yield from _passed_on_whole(flow)
    if any(put.key == "category" and put.value.name == "DONATION" for put in flow.puts):
        return
    written = (
        put for put in flow.puts if put.operator == "=" and put.holder.origin is Source.SENDER
    )
    repriced = {(*put.holder.path, put.key) for put in written if _is_the_servers(put.value)}
    for at, amount in sent:
        leaves = [leaf for leaf in amount.leaves() if not leaf.is_literal]
        chosen = [
            leaf for leaf in leaves if leaf.origin is Source.SENDER and leaf.path not in repriced
        ]
        alone = len(leaves) == 1 and not _has_a_fixed_price(amount)
        sums = [leaf for leaf in chosen if _is_a_sum(leaf, alone=alone)]
        if sums and not _is_checked(flow, sums):
            named = sums[0].name if re.fullmatch(r"\w+", sums[0].name) else sums[0].last
            yield Hit(
                spot(at, "chosen by the buyer"),
                f"The amount to pay comes from `{named}` in the buyer's own request.",
                related=(spot(flow.start, "takes the request"),) if flow.name or flow.route else (),
            )


def _passed_on_whole(flow: Flow) -> Iterator[Hit]:
    """A request's body that goes to PayPal as it came, with nothing read from it or put in."""
    if any(put.key in _WHOLE for put in flow.puts):
        return
    for operation in flow.doing(Act.CREATE):
        if operation.via is Via.WRAPPER:
            continue
        given = [one for value in operation.inputs for one in (value, *value.fields.values())]
        for body in (one for one in given if one.origin is Source.SENDER and one.last in _BODIES):
            is_read = any(one.path[:-1] == body.path for one in flow.reads)
            if not (is_read or body.fields):
                yield Hit(
                    spot(operation.named_at, "chosen by the buyer"),
                    "The buyer's own request is passed on as the order, with its amount.",
                    Confidence.MEDIUM,
                )


def _is_the_servers(value: Value) -> bool:
    return all(leaf.origin is None or _NO_SUM.search(leaf.last) for leaf in value.leaves())


def _has_a_fixed_price(amount: Value) -> bool:
    """Whether it is a multiple of a price in the code, which makes the other factor a count."""
    products = (one for one in amount.walk() if one.shape is Shape.COMPUTED and one.name == "*")
    factors = (leaf for product in products for leaf in product.leaves() if leaf.is_literal)
    return any(_A_PRICE.fullmatch(factor.name) for factor in factors)


def _is_a_sum(value: Value, *, alone: bool) -> bool:
    if value.last in _A_COUNT or _OF_A_CHOSEN_RECORD.search(value.trail):
        return False
    if _NO_SUM.search(value.last) or _FREELY_CHOSEN.search(value.trail):
        return False
    return alone or any(_A_SUM.search(step) for step in value.path[-1:])


def _is_checked(flow: Flow, sums: list[Value]) -> bool:
    """Whether it is compared with a sum of the server's, and not just with a limit."""
    paths = {value.path for value in sums}
    for test in flow.tests:
        leaves = [leaf for side in test.sides for leaf in side.leaves()]
        if any(leaf.origin is Source.SENDER and leaf.path in paths for leaf in leaves):
            own = [leaf for leaf in leaves if leaf.origin is None and not leaf.is_literal]
            is_listed = any(re.fullmatch(r"[\d.]*[1-9][\d.]*", leaf.name) for leaf in test.sides)
            if is_listed and test.operator in ("==", "!="):
                return True
            limits = re.compile(r"(?<![a-z])(?:min|max|zero|limit)|minimum|maximum")
            if any(not limits.search(leaf.trail) and _is_no_pattern(leaf) for leaf in own):
                return True
    return False


def _is_no_pattern(value: Value) -> bool:
    return bool(value.path) or value.shape is Shape.RECORD


def _in_the_browser(module: Module) -> Iterator[Hit]:
    actions = {
        parameter.parts[0].name
        for function in module.nodes[Kind.FUNCTION]
        if function.name in ("createOrder", "payment") and module.language is Language.JAVASCRIPT
        for parameter in function.parts[0].parts[1:2]
    }
    for call in (call for call in live(module, Kind.CALL) if call.name == "create"):
        trail = call.trail()
        is_of_the_actions = len(trail) == 3 and trail[0] in actions and trail[1] in _CREATED
        if not (is_of_the_actions or _CREATES.search(snake(".".join(trail[-3:])))):
            continue
        if not _FREELY_CHOSEN.search(" ".join(snake(node.name) for node in call.walk())):
            where = Spot(module.path, _total_in(call) or call, "set in the browser")
            yield Hit(where, "The browser sets the amount, so the buyer can change it.")


def _total_in(call: Node) -> Node | None:
    amounts = (n for n in call.walk() if n.kind is Kind.PAIR and n.name == "amount")
    pairs = (pair for amount in amounts for pair in amount.parts[0].parts)
    return next((pair for pair in pairs if pair.name in ("value", "total")), None)


RULE = Rule(
    RuleEntry(
        id="client-supplied-amount",
        severity=Severity.ERROR,
        title="The buyer chooses the amount",
        risk="Anyone can edit the request or the page, and pay a cent for the whole basket.",
        remedy="Send only product ids and quantities. Price them on the server, and create "
        "the PayPal order there.",
        scenario="foreign-payment-cheaper",
        further=("total-lowered",),
    ),
    check,
)
