"""What a module takes from other packages, under one spelling for all languages."""

from tillproof.scan.remembering import once_a_module
from tillproof.scan.syntax import Kind, Language, Module, Node

_LOADS = ("require", "__require", "import_module", "__import__")
_QUALIFYING = (Language.PHP, Language.RUBY, Language.JAVA, Language.CSHARP)


@once_a_module
def imports_of(module: Module) -> list[tuple[str, Node]]:
    """Imports and `require` calls, in order, with dots for PHP's backslashes."""
    found = [
        (node.name.replace("\\", ".").removeprefix("global::"), node)
        for node in module.nodes[Kind.IMPORT]
    ]
    found += [
        (call.parts[1].name, call)
        for call in module.nodes[Kind.CALL]
        if call.name in _LOADS and call.parts[1:] and call.parts[1].kind is Kind.TEXT
    ]
    found += [
        (name.name, name)
        for call in module.nodes[Kind.CALL]
        if call.name == "define" and module.language is Language.JAVASCRIPT
        for listed in call.parts[1:3]
        if listed.kind is Kind.LIST
        for name in listed.parts
        if name.kind is Kind.TEXT
    ]
    return sorted(found, key=lambda each: each[1].line)


@once_a_module
def references_of(module: Module) -> list[tuple[str, Node]]:
    """The imports, and then the qualified names that need none, as in `PayPal::SDK::REST`."""
    fields = module.nodes[Kind.FIELD] if module.language in _QUALIFYING else []
    return [*imports_of(module), *((".".join(node.trail()), node) for node in fields)]


@once_a_module
def names_referred_to(module: Module) -> frozenset[str]:
    return frozenset(name for name, _ in references_of(module))
