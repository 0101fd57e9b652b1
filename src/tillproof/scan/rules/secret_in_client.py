"""PayPal's client secret is in browser code, a template or an answer of the server's."""

import re
from collections.abc import Iterator

from tillproof.core.scanning import Confidence, RuleEntry, Severity
from tillproof.scan.answers import Scope, scopes_of, sent
from tillproof.scan.contexts import printed_from
from tillproof.scan.imports import imports_of
from tillproof.scan.project import Project
from tillproof.scan.rule import Hit, Rule, Spot
from tillproof.scan.secret_names import (
    holds_an_issued_secret,
    is_placeholder,
    is_public,
    looks_made_up,
    looks_random,
    names_a_client_secret,
    names_paypals_secret,
    spelled,
)
from tillproof.scan.sides import Side, side_of
from tillproof.scan.strings import UNKNOWN, String, attribute, files_of, live, strings_of
from tillproof.scan.syntax import Kind, Language, Module, Node

_STAFF = re.compile(r"admin|back.?office|staff|dashboard|setting|superuser|manage_options", re.I)
_STAFF_PAGE = re.compile(r"(?:^|/)(?:control|backend|install\w*|setup)[/.]|config|options", re.I)
_OTHERS = re.compile(r"stripe|braintree|razorpay|google|facebook|github|auth0|plaid|spotify", re.I)
_FIELD = re.compile(r"input|field|textarea|select|option|label", re.I)
_NOT_THE_VALUE = re.compile(
    r"\?[^?:.>-]|\bif\b|[!=]=|\b(?:trans|t|__|_e|l|lang|\w*gettext|label\w*|\w*_field\w*|input\w*"
    r"|mask\w*|substr|slice|truncate\w*|strlen|length|empty|isset|yesno|md5|sha\w*|hash\w*)\b"
)
_PRINTED_NAME = re.compile(r"""[\w$@]+(?:(?:\.|->|::|[\[(]\s*['":]|['"]?[\])]|, ?:|:)+[\w$]+)*""")


def check(project: Project) -> Iterator[Hit]:
    for path, text, modules in files_of(project):
        # A line is one finding, however many of the file's modules show it.
        hits = list(_File(project, path, text, modules).hits())
        yield from {(hit.spot.path, hit.spot.node.line): hit for hit in reversed(hits)}.values()


class _File:
    def __init__(self, project: Project, path: str, text: str, modules: list[Module]) -> None:
        self.project, self.path, self.text, self.modules = project, path, text, modules
        self.for_staff = bool(_STAFF.search(path))
        self.signs_in = "paypal" in text.lower() and any(
            "v1/oauth2/token" in string.text for each in modules for string in strings_of(each)
        )
        is_paypals = self.signs_in or "paypal" in path.lower()
        self.only_paypal = is_paypals and not _OTHERS.search(text)
        """Whether a bare `clientSecret` here can only be PayPal's."""

    def hits(self) -> Iterator[Hit]:
        for module in self.modules:
            if module.language is Language.SETTINGS:
                yield from self._settings(module)
            elif module.language is Language.MARKUP:
                yield from self._literals(module)
                yield from self._outputs(module)
            elif module.language is not Language.MANIFEST:
                yield from self._code(module)

    def _hit(
        self,
        node: Node,
        message: str,
        confidence: Confidence = Confidence.HIGH,
        severity: Severity | None = None,
    ) -> Hit:
        return Hit(Spot(self.path, node), message, confidence, severity=severity)

    def _is_secret(self, name: str) -> bool:
        last = name.rpartition(".")[2]
        return names_paypals_secret(name) or (self.only_paypal and names_a_client_secret(last))

    def _settings(self, module: Module) -> Iterator[Hit]:
        for name, value in (node.parts for node in module.nodes[Kind.ASSIGN]):
            is_issued = holds_an_issued_secret(value.name)
            if is_public(name.name) and (is_issued or names_paypals_secret(name.name)):
                message = "The build gives this variable to the browser, and it is PayPal's secret."
                yield self._hit(name, message, Confidence.HIGH if is_issued else Confidence.MEDIUM)

    def _code(self, module: Module) -> Iterator[Hit]:
        side = side_of(module)
        hits = list(self._variables(module, side))
        if side in (Side.BROWSER, Side.BROWSER_FOLDER):
            hits += self._literals(module)
        elif side is Side.UNKNOWN and (literals := list(self._literals(module))):
            hits += literals if self._is_bundled() else []
        if side is Side.BROWSER:
            hits = hits or list(self._credentials(module))
        elif not self.for_staff and "secret" in self.text.lower():
            hits += [*self._answers(module), *self._rendered(module)]
        yield from hits

    def _rendered(self, module: Module) -> Iterator[Hit]:
        for path, output in printed_from(self.project, module, self._reads_secret):
            if not (_STAFF.search(path) or _STAFF_PAGE.search(path)):
                message = "The template prints PayPal's client secret into the page."
                yield Hit(Spot(path, output), message)

    def _variables(self, module: Module, side: Side) -> Iterator[Hit]:
        """The first read of each environment variable."""
        if module.language is not Language.JAVASCRIPT:
            return
        seen = set()
        for node in _environment(module):
            name = node.name
            if name in seen or not self._is_secret(name):
                continue
            seen.add(name)
            if side is Side.BROWSER:
                confidence = Confidence.HIGH if is_public(name) else Confidence.MEDIUM
                yield self._hit(node, "Browser code reads PayPal's client secret.", confidence)
            elif is_public(name):
                message = "PayPal's secret is in a variable that the build may give to the browser."
                # Next copies it only into the browser code that reads it.
                milder = Severity.WARNING if side is Side.SERVER else None
                yield self._hit(node, message, Confidence.MEDIUM, milder)

    def _literals(self, module: Module) -> Iterator[Hit]:
        written = "PayPal's client secret is written in code that the browser gets."
        for string in strings_of(module):
            node = string.pieces[0]
            long = re.search(r"[\w+/=-]{80}", string.text)
            if long and holds_an_issued_secret(string.text) and self._is_beside_paypal(string):
                yield self._hit(string.place(long), written)
            elif node.kind is not Kind.TEXT or UNKNOWN in string.text:
                continue
            elif self._is_secret(_owner(string)) and not string.text.startswith("_"):
                if looks_random(string.text):
                    yield self._hit(node, written, Confidence.MEDIUM)
                elif _stands_in(string.text) and not self._lists_settings():
                    message = "Browser code has a place for PayPal's client secret."
                    yield self._hit(node, message, Confidence.LOW)

    def _lists_settings(self) -> bool:
        return self.for_staff or bool(_OTHERS.search(self.text) and not self.signs_in)

    def _is_beside_paypal(self, string: String) -> bool:
        """A client id, or another service's key, may have the same form by chance."""
        label = _owner(string)
        if re.search(r"id$|placeholder", label, re.I) and "secret" not in label.lower():
            return False
        return not _OTHERS.search(label) and (self.signs_in or "secret" in self.text.lower())

    def _is_bundled(self) -> bool:
        """Whether browser code imports this file."""
        *_, folder, stem = f"/{self.path.rpartition('.')[0]}".split("/")
        name = re.compile(rf"[.@~].*/{re.escape(folder if stem == 'index' else stem)}(?:\.\w+)?")
        importers = {
            side_of(module)
            for module in self.project.modules
            if any(name.fullmatch(imported) for imported, _ in imports_of(module))
        }
        return Side.BROWSER in importers and Side.SERVER not in importers

    def _credentials(self, module: Module) -> Iterator[Hit]:
        """A page that asks for an access token has the secret, wherever it got it."""
        if not self.signs_in or self.for_staff or "client_credentials" not in self.text:
            return
        for string in strings_of(module):
            # The id, a colon and the secret.
            if len(string.pieces) == 3 and string.pieces[1].name == ":":
                secret = string.pieces[2]
                given = (each.parts for each in module.nodes[Kind.ASSIGN])
                value = next((value for name, value in given if name.name == secret.name), secret)
                if not re.search(r"\.value\b|\.val\b", ".".join(value.trail())):
                    message = "Browser code signs in to PayPal with the client secret."
                    yield self._hit(value if value.kind is Kind.TEXT else secret, message)
                return

    def _outputs(self, module: Module) -> Iterator[Hit]:
        if self.for_staff or _STAFF_PAGE.search(self.path) or "secret" not in self.text.lower():
            return
        elements = module.nodes[Kind.ELEMENT]
        # Templates also make configuration files.
        if not elements or re.search(r"\.(?:xml|config|conf|php|py|rb)\.\w+$", self.path):
            return
        fields = [each for each in elements if _FIELD.search(each.name)]
        shown = (each for each in fields if attribute(each, "type") != "hidden")
        in_a_form = {node for each in shown for node in each.walk()}
        server = [Scope(each.root, None) for each in self.modules if side_of(each) is Side.SERVER]
        for output in module.nodes[Kind.OUTPUT]:
            if output in in_a_form or _NOT_THE_VALUE.search(output.name):
                continue
            # A quoted name by itself is a key to translate.
            names = _PRINTED_NAME.findall(re.sub(r"""^\s*(["']).*?\1""", "", output.name))
            origins = (
                spelled(origin)
                for scope in server
                for name in names
                for value in scope.values(name.lstrip("$@"))
                for _, origin in scope.carried(value)
            )
            is_bare = self.signs_in and self.only_paypal and any(map(names_a_client_secret, names))
            if is_bare or any(map(names_paypals_secret, (*names, *origins))):
                yield self._hit(output, "The template prints PayPal's client secret into the page.")

    def _answers(self, module: Module) -> Iterator[Hit]:
        lines = self.text.split("\n")
        for scope in scopes_of(module):
            for value in sent(scope):
                for place, origin in scope.carried(value):
                    if self._reads_secret(origin) and not self._is_guarded(scope, value, lines):
                        message = "The server's answer holds PayPal's client secret."
                        yield self._hit(place, message, Confidence.MEDIUM)

    def _reads_secret(self, node: Node) -> bool:
        if node.kind is Kind.TEXT:
            return holds_an_issued_secret(node.name)
        name = spelled(node)
        # A bare name in an answer is as likely to be a payment's own secret.
        return names_paypals_secret(name) or ("env" in name.lower() and self._is_secret(name))

    def _is_guarded(self, scope: Scope, value: Node, lines: list[str]) -> bool:
        """Whether it is for staff. In a page, the markup shows what is printed and where."""
        if len(self.modules) > 1 and self.modules[0].language is Language.PHP:
            return "json_encode" not in lines[value.line - 1]
        before = "\n".join(lines[max(scope.node.line - 4, 0) : value.line])
        guard = r"admin|staff|superuser|manage_options|/settings|current_user_can"
        return bool(re.search(guard, before, re.I) or _STAFF.search(scope.node.name))


def _environment(module: Module) -> list[Node]:
    """Each read of a variable, named by it."""
    reads = [node for node in live(module, Kind.FIELD) if node.parts[0].name in ("env", "Config")]
    for node in live(module, Kind.ASSIGN):
        if node.parts[1].name == "env":
            reads += [pair for pair in node.parts[0].parts if pair.kind is Kind.PAIR]
    for node in live(module, Kind.IMPORT):
        if node.name.startswith(("$env/", "@env")):
            reads += node.parts
    return sorted(reads, key=lambda node: (node.line, node.column))


def _stands_in(text: str) -> bool:
    return is_placeholder(text) or looks_made_up(text)


def _owner(string: String) -> str:
    """The keys and the variable that lead to a string, as in `paypal.clientSecret`."""
    names = []
    for node in string.around:
        if node.kind in (Kind.ASSIGN, Kind.PARAMETER):
            names.append(node.parts[0].name)
            break
        if node.kind is Kind.PAIR:
            names.append(node.name)
        elif node.kind not in (Kind.MAP, Kind.IF) and node.name not in ("||", "??"):
            break
    return ".".join(reversed(names))


RULE = Rule(
    RuleEntry(
        id="secret-in-client",
        severity=Severity.ERROR,
        title="PayPal's client secret reaches the browser",
        risk="Anyone who opens the page can call PayPal as the merchant, and refund payments or "
        "read customers' details.",
        remedy="Make a new secret in PayPal's dashboard and delete this one. Keep it on the "
        "server, and give the browser only the client id.",
        scenario=None,
    ),
    check,
)
