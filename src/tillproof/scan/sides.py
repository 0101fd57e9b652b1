"""Tells code that runs in the browser from code that runs on the server."""

import re
from enum import Enum, auto

from tillproof.scan.imports import imports_of
from tillproof.scan.remembering import once_a_module
from tillproof.scan.syntax import Kind, Language, Module, Node

_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
_SERVER_FILE = re.compile(
    r"(?:^|/)(?:pages/api/|app/(?:.*/)?route\.\w+$|\+server\.|server/(?:api|routes)/|lib/server/"
    r"|(?:netlify|supabase)/functions/|(?:next|nuxt|vite|webpack|astro)\.config\.)|\.server\."
)
# Next renders these on the server, unless they say otherwise.
_SERVER_PAGE = re.compile(r"(?:^|/)app/(?:.*/)?(?:page|layout)\.\w+$")
_SERVER_FOLDER = re.compile(r"(?:^|/)(?:server|backend|controllers?|functions|lambdas?)[/.]", re.I)
_BROWSER_FOLDER = re.compile(
    r"(?:^|/)(?:public|static|assets|wwwroot|www|frontend|front-end|storefront|browser"
    r"|resources/js|app/javascript|view/(?:frontend|base)/web|views/js|client/src|src/environments)/"
    r"|\.client\.",
    re.I,
)
_SERVER_IMPORT = re.compile(
    r"(?:node:.*|fs|https?|net|os|child_process|express|koa|fastify|hono|restify|@hapi/.*|hapi"
    r"|@nestjs/.*|next/(?:server|headers|cache)|server-only|@(?:remix-run|react-router)/node|h3"
    r"|firebase-(?:functions|admin)|aws-lambda|mongoose|mongodb|sequelize|typeorm|pg|mysql2?"
    r"|@prisma/client|dotenv|node-fetch|request|body-parser|@medusajs/(?:framework|medusa|utils)"
    r"|\$env/\w+/private|@paypal/(?:checkout-server|paypal-server|payouts)-sdk|paypal-rest-sdk)"
    r"(?:/.*)?"
)
_BROWSER_IMPORT = re.compile(
    r"@paypal/(?:react-)?paypal-js.*|paypal-checkout|ngx-paypal|(?:react|vue)-paypal.*|jquery"
    r"|react-dom(?:/client)?|react-native.*|react-redux|react-router-dom|vue|pinia|vuex|client-only"
    r"|@angular/(?!ssr|platform-server).*|@ionic.*|svelte(?:/store)?|solid-js|@hotwired/.*|expo.*"
)
_SERVER_FUNCTIONS = frozenset({"getServerSideProps", "getStaticProps", "defineEventHandler"})
_GLOBALS = frozenset({"window", "document", "localStorage", "sessionStorage", "jQuery"})
_OF_A_STORE = frozenset({"commit", "rootState", "rootGetters"})
_HOOK = re.compile(r"use(?:State|Effect|Ref|Reducer|Context|Callback|LayoutEffect)")
_SDK = frozenset({"Buttons", "Button", "CardFields", "HostedFields", "createInstance"})


class Side(Enum):
    SERVER = auto()
    UNKNOWN = auto()
    BROWSER_FOLDER = auto()
    """Only its place in the tree shows it."""
    BROWSER = auto()


def in_browser(module: Module) -> bool:
    """False where nothing shows it."""
    return side_of(module) in (Side.BROWSER, Side.BROWSER_FOLDER)


@once_a_module
def side_of(module: Module) -> Side:
    path = module.path
    if module.in_page:
        return Side.BROWSER
    if module.language is not Language.JAVASCRIPT or not _SCRIPT.search(path):
        return Side.SERVER
    directives = {part.name for part in module.root.parts[:3] if part.kind is Kind.TEXT}
    if directives & {"use client", "use server"}:
        return Side.BROWSER if "use client" in directives else Side.SERVER
    nodes, imports = module.nodes, [name for name, _ in imports_of(module)]
    functions = {node.name for node in (*nodes[Kind.FUNCTION], *nodes[Kind.CALL])}
    if (
        _SERVER_FILE.search(path)
        or functions & _SERVER_FUNCTIONS
        or (nodes[Kind.ELEMENT] and functions & {"loader", "action"} and "routes/" in path)
        or any(map(_SERVER_IMPORT.fullmatch, imports))
    ):
        return Side.SERVER
    attributes = (part.name for element in nodes[Kind.ELEMENT] for part in element.parts)
    is_interactive = any(map(_HOOK.fullmatch, functions)) or "onClick" in attributes
    if is_interactive or _uses_browser(module):
        return Side.BROWSER
    in_folder = _BROWSER_FOLDER.search(path)
    if _SERVER_PAGE.search(path) or (_SERVER_FOLDER.search(path) and not in_folder):
        return Side.SERVER
    if any(map(_BROWSER_IMPORT.fullmatch, imports)):
        return Side.BROWSER
    if any(map(_answers_requests, nodes[Kind.CALL])):
        return Side.SERVER
    return Side.BROWSER_FOLDER if in_folder else Side.UNKNOWN


def _answers_requests(call: Node) -> bool:
    trail = call.trail()
    return trail[:2] in (["res", "status"], ["res", "send"], ["Deno", "serve"]) or (
        trail == ["res", "json"] and len(call.parts) > 1
    )


def _is_a_stores_context(parameter: Node) -> bool:
    """As in Vuex's `pay({ commit }, order)`."""
    target = parameter.parts[0]
    return target.kind is Kind.MAP and any(pair.name in _OF_A_STORE for pair in target.parts)


def _uses_browser(module: Module) -> bool:
    # `document` is also a common name for a record.
    own = {
        node.parts[0].name for node in module.nodes[Kind.ASSIGN] if node.parts[0].kind is Kind.NAME
    }
    own |= {node.parts[0].name for node in module.nodes[Kind.PARAMETER]} - {"window"}
    if any(map(_is_a_stores_context, module.nodes[Kind.PARAMETER])):
        return True
    for field in module.nodes[Kind.FIELD]:
        owner = field.parts[0]
        if owner.kind is Kind.NAME and owner.name in _GLOBALS and owner.name not in own:
            return True
        if field.name in _SDK and "paypal" in owner.name.lower():
            return True
        if owner.name in ("order", "payment") and owner.trail()[-2:-1] == ["actions"]:
            return True
    return False
