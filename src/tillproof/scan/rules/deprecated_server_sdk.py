"""A manifest declares, or code imports, a server SDK that PayPal has deprecated."""

import re
from collections.abc import Iterator

from tillproof.core.scanning import RuleEntry, Severity
from tillproof.scan import manifests
from tillproof.scan.imports import references_of
from tillproof.scan.project import Project
from tillproof.scan.rule import Hit, Rule, Spot
from tillproof.scan.syntax import Kind, Language, Module, Node

_REGISTRIES = {
    Language.JAVASCRIPT: "npm",
    Language.PYTHON: "pypi",
    Language.PHP: "composer",
    Language.RUBY: "rubygems",
    Language.JAVA: "maven",
    Language.CSHARP: "nuget",
}
_CURRENT = {
    "npm": "@paypal/paypal-server-sdk",
    "pypi": "paypal-server-sdk",
    "composer": "paypal/paypal-server-sdk",
    "rubygems": "paypal-server-sdk",
    "maven": "com.paypal.sdk:paypal-server-sdk",
    "nuget": "PayPalServerSDK",
}
# Each package, and how code imports it. Some are known only in a manifest.
_DEPRECATED: dict[str, dict[str, str | None]] = {
    "npm": {
        "paypal-rest-sdk": r"(?:npm:)?paypal-rest-sdk(?:$|[/@])",
        "@paypal/checkout-server-sdk": r"(?:npm:)?@paypal/checkout-server-sdk(?:$|[/@])",
    },
    "pypi": {
        "paypalrestsdk": r"paypalrestsdk\b",
        "paypal-checkout-serversdk": r"paypalcheckoutsdk\b",
    },
    "composer": {
        "paypal/rest-api-sdk-php": r"PayPal\.(?:Api\b|Rest\.ApiContext|Auth\.OAuthTokenCredential"
        r"|(?:Exception|Common|Core|Transport)\.PayPal)",
        "paypal/paypal-checkout-sdk": r"PayPalCheckoutSdk\.",
        "paypal/merchant-sdk-php": r"PayPal\.(?:Service\.PayPalAPI|PayPalAPI\.|EBLBaseComponents\."
        r"|CoreComponentTypes\.)",
        "paypal/paypalhttp": None,
    },
    "rubygems": {
        "paypal-sdk-rest": r"paypal-sdk-rest$|PayPal\.SDK\.REST\b",
        "paypal-checkout-sdk": r"paypal-checkout-sdk$|PayPalCheckoutSdk\.",
    },
    "maven": {
        "com.paypal.sdk:rest-api-sdk": r"com\.paypal\.(?:api\.payments|base\.rest)\b",
        "com.paypal.sdk:checkout-sdk": r"com\.paypal\.(?:orders|payments|core\.PayPal\w+)\b",
    },
    "nuget": {
        "PayPal": r"PayPal\.(?:Api|v1)\b",
        "PayPalCheckoutSdk": r"PayPalCheckoutSdk\b",
        "PayPalMerchantSDK": r"PayPal\.PayPalAPIInterfaceService\b",
        "PayoutsSdk": r"PayoutsSdk\.",
        "PayPalCoreSDK": None,
        "RestApiSDK": None,
    },
}
# An Odoo manifest may name what is imported instead.
_PACKAGE_OF = {"paypalcheckoutsdk": "paypal-checkout-serversdk"}
_NAMESPACE = re.compile(r"^[ \t]*(?:<\?php\s+)?(?:namespace|package)\s+([\w.\\]+)", re.M)
_SDK_BASES = re.compile(
    r"extends (?:PayPal\w*Model|HttpRequest|PayPalResource)|: (?:PayPal\w+Object|HttpRequest)"
)


def check(project: Project) -> Iterator[Hit]:
    declared = [
        (module.path, node, package)
        for module in project.modules
        if module.language is Language.MANIFEST
        for node in module.nodes[Kind.IMPORT]
        for package in _DEPRECATED.get(node.type, ())
        if package.lower() == _PACKAGE_OF.get(node.name, node.name).lower()
    ]
    at_source = {package for path, _, package in declared if not manifests.is_generated(path)}
    for path, node, package in declared:
        if not (manifests.is_generated(path) and package in at_source):
            yield _hit(path, node, node.type, package)
    own = _own_namespaces(project)
    for module in project.modules:
        if registry := _REGISTRIES.get(module.language):
            for package, node in _imported(project, module, registry, own):
                yield _hit(module.path, node, registry, package)


def _imported(
    project: Project, module: Module, registry: str, own: set[str]
) -> Iterator[tuple[str, Node]]:
    references = references_of(module)
    # The Payouts SDK shares its client with the Checkout SDK.
    shared = any(name.startswith("com.paypal.payouts") for name, _ in references)
    for package, pattern in _DEPRECATED[registry].items():
        if pattern is None:
            continue
        uses = (
            node
            for name, node in references
            if re.match(pattern, name)
            and not {name, name.rpartition(".")[0], name.rsplit(".", 2)[0]} & own
            and not (shared and name.startswith("com.paypal.core"))
        )
        if (node := next(uses, None)) and not _is_part_of(project, module, pattern):
            yield package, node


def _is_part_of(project: Project, module: Module, pattern: str) -> bool:
    """Whether the file belongs to a copy of the SDK."""
    namespace = _namespace(project, module.path)
    inside = re.match(pattern, f"{namespace}.PayPal") or namespace == "PayPal.Rest"
    return bool(inside) or any(
        re.match(pattern, folder)
        for folder in module.path.split("/")[:-1]
        if module.language is Language.PYTHON
    )


def _namespace(project: Project, path: str) -> str:
    match = _NAMESPACE.search(project.files.text(path) or "")
    return match[1].replace("\\", ".") if match else ""


def _own_namespaces(project: Project) -> set[str]:
    """Those that the project declares for code of its own, and not in a copy of an SDK."""
    languages = (Language.PHP, Language.JAVA, Language.CSHARP)
    paths = [module.path for module in project.modules if module.language in languages]
    if any(project.mentions(path, _SDK_BASES) for path in paths):
        return set()
    return {name for path in paths if "." in (name := _namespace(project, path))} - {"com.paypal"}


def _hit(path: str, node: Node, registry: str, package: str) -> Hit:
    instead = "the Payouts REST API" if package == "PayoutsSdk" else _CURRENT[registry]
    return Hit(Spot(path, node), f"PayPal has deprecated {package}, so move to {instead}.")


RULE = Rule(
    RuleEntry(
        id="deprecated-server-sdk",
        severity=Severity.WARNING,
        title="A server SDK that PayPal has deprecated",
        risk="It gets no fixes, and falls behind the API and its own dependencies.",
        remedy="Move to the PayPal Server SDK for your language, or call Orders v2 and Payments v2 "
        "over HTTP.",
        scenario=None,
    ),
    check,
)
