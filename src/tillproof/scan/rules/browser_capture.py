"""The page takes the money itself, and the server hears of it later or never."""

import re
from collections.abc import Iterator

from tillproof.core.scanning import RuleEntry, Severity
from tillproof.scan.browser_sdks import printed
from tillproof.scan.project import Project
from tillproof.scan.rule import Hit, Rule, Spot
from tillproof.scan.strings import live
from tillproof.scan.syntax import Kind, Language, Module, Node

Trail = tuple[str, ...]

_VERBS: dict[Trail, str] = {
    ("order", "capture"): "captures",
    ("order", "authorize"): "authorizes",
    ("payment", "execute"): "executes",
}
_CALLBACK = re.compile(r"approv|authoriz", re.I)
_PAYPAL = re.compile(r"paypal|on_?approve|onauthorize|purchase_units|\.payer\b")
_ACTIONS = "actions"


def check(project: Project) -> Iterator[Hit]:
    texts = {module: (project.files.text(module.path) or "").lower() for module in project.modules}
    handed = {
        name
        for module in project.modules
        if "actions" in texts[module]
        for name in _given_actions(module)
    }
    for module, text in texts.items():
        if not (any(verb in text for _, verb in _VERBS) and (handed or _PAYPAL.search(text))):
            continue
        for (owner, method), verb in _VERBS.items():
            for node in printed(module, re.compile(rf"\bactions\??\.{owner}\??\.{method}\(")):
                yield _hit(module, node, verb)
        if module.language is not Language.JAVASCRIPT:
            continue
        aliases = _aliases(module, handed)
        for call in live(module, Kind.CALL):
            # A store's own `actions.order.capture(id)` takes an id, and PayPal's takes nothing.
            if len(call.parts) > 1 or call.parts[0].kind not in (Kind.NAME, Kind.FIELD):
                continue
            trail = _resolved(tuple(call.parts[0].trail()), aliases)
            if trail[-2:] in _VERBS and "action" in ".".join(trail[:-2]).lower():
                yield _hit(module, call, _VERBS[trail[-2:]])


def _given_actions(module: Module) -> Iterator[tuple[str, int]]:
    """The functions that a callback hands its actions to, and as which argument."""
    aliases = _aliases(module, set()) if module.language is Language.JAVASCRIPT else {}
    for call in module.nodes[Kind.CALL] if aliases else ():
        for place, given in enumerate(call.parts[1:]):
            if given.kind is Kind.NAME and aliases.get((given.name,)) == (_ACTIONS,):
                yield call.name, place


def _aliases(module: Module, handed: set[tuple[str, int]]) -> dict[Trail, Trail]:
    """What each variable or field stands for, where that may lead to a callback's actions."""
    aliases: dict[Trail, Trail] = {}
    given = (*module.nodes[Kind.PAIR], *module.nodes[Kind.ASSIGN])
    callbacks = {each for node in given if _is_callback(node) for each in _handed(node.parts[-1])}
    names = {each.name for each in callbacks if each.name}
    for function in module.nodes[Kind.FUNCTION]:
        parameters = function.parts[0].parts
        if len(parameters) > 1 and (
            function in callbacks or function.name in names or _CALLBACK.search(function.name)
        ):
            aliases |= _bound(parameters[1].parts[0], (_ACTIONS,))
        for place, parameter in enumerate(parameters):
            if (function.name, place) in handed:
                aliases |= _bound(parameter.parts[0], (_ACTIONS,))
    for target, value in (node.parts for node in module.nodes[Kind.ASSIGN]):
        if value.kind in (Kind.NAME, Kind.FIELD):
            source = _resolved(tuple(value.trail()), aliases)
            if _ACTIONS in ".".join(source).lower():
                aliases |= _bound(target, source)
    return aliases


def _is_callback(node: Node) -> bool:
    return bool(_CALLBACK.search(node.name if node.kind is Kind.PAIR else node.parts[0].name))


def _handed(value: Node) -> list[Node]:
    """The function itself, or the one in `useCallback(f)` or `this.f.bind(this)`."""
    if value.kind is not Kind.CALL:
        return [value]
    return list(value.parts[0].parts if value.name == "bind" else value.parts[1:2])


def _bound(target: Node, source: Trail) -> dict[Trail, Trail]:
    if target.kind is Kind.ASSIGN:
        return _bound(target.parts[0], source)
    if target.kind is not Kind.MAP:
        return {tuple(target.trail()): source} if target.trail() else {}
    return {
        name: trail
        for pair in target.parts
        for name, trail in _bound(pair.parts[0], (*source, pair.name)).items()
    }


def _resolved(trail: Trail, aliases: dict[Trail, Trail]) -> Trail:
    for length in range(len(trail), 0, -1):
        if trail[:length] in aliases:
            return (*aliases[trail[:length]], *trail[length:])
    return trail


def _hit(module: Module, node: Node, verb: str) -> Hit:
    message = f"The browser {verb} the payment, so money can move without the server knowing."
    return Hit(Spot(module.path, node), message)


RULE = Rule(
    RuleEntry(
        id="browser-capture",
        severity=Severity.ERROR,
        title="The browser captures the payment",
        risk="The money moves before the server has checked the order. If the tab closes or the "
        "next request fails, the buyer has paid and the shop has no order.",
        remedy="In onApprove, send the order's id to your server. Capture there, and check the "
        "capture's status, amount and currency before you mark the order paid.",
        scenario="buyer-never-returns",
    ),
    check,
)
