"""The delimiters of each template language, and the file names that go with it."""

import re

from tillproof.scan.pages.tags import (
    Delimiter,
    Dialect,
    Role,
    at_once,
    balanced,
    bracket_end,
    up_to,
)

COMMENT, STATEMENT, OUTPUT = Role.COMMENT, Role.STATEMENT, Role.OUTPUT

_PHP_TOKEN = re.compile(
    r"""(\?>)|"(?>(?:[^"\\]++|\\.)*)"|'(?>(?:[^'\\]++|\\.)*)'"""
    r"""|/\*.*?(?:\*/|\Z)|(?://|\#)(?>(?:(?!\?>)[^\n])*)"""
    r"""|<<<[ \t]*["']?(\w+)["']?\r?\n.*?(?:^[ \t]*\2\b|\Z)""",
    re.S | re.M,
)


def _php_end(text: str, start: int) -> tuple[int, int]:
    ends = (token.span() for token in _PHP_TOKEN.finditer(text, start) if token[1])
    return next(ends, (len(text), len(text)))


_RAZOR_LINK = re.compile(r"[?!]?\.[A-Za-z_]\w*|([(\[])")


def _razor_expression(text: str, start: int) -> tuple[int, int] | None:
    name = re.compile(r"(?:await\s+)?\w+").match(text, start)
    end = name.end() if name else None
    while end is not None and (link := _RAZOR_LINK.match(text, end)):
        end = bracket_end(text, link.end()) if link[1] else link.end()
    return None if end is None else (end, end)


def _unless_markup(text: str, start: int) -> tuple[int, int] | None:
    """A block with tags in it is left to be read as a page."""
    ends = balanced(text, start)
    markup = re.compile(r"(?:^|[(>&?:])\s*<[a-z][\w-]*[\s>]", re.M)
    return (start, start) if ends and markup.search(text[start : ends[0]]) else ends


def _with_braces(text: str, start: int) -> tuple[int, int] | None:
    end = bracket_end(text, text.index("{", start) + 1)
    return None if end is None else (end, end)


def _angles(grammar: str) -> tuple[Delimiter, ...]:
    return (
        Delimiter("<%%", at_once, None),
        Delimiter("<%--", "--%>", COMMENT),
        Delimiter(
            r"<%[-_]?\s*#(?![^\n%]*\n)|<%#", "%>", OUTPUT if grammar == "csharp" else COMMENT
        ),
        Delimiter("<%@", "%>", STATEMENT),
        Delimiter(r"<%\$", "%>", OUTPUT),
        Delimiter(
            "<%(?:==?|:|-)" if grammar == "javascript" else "<%(?:==?|:)", _ANGLE, OUTPUT, grammar
        ),
        Delimiter("<%[-_!]?", _ANGLE, STATEMENT, grammar),
    )


_ANGLE = up_to("[-_]?%>")
_PHP = (
    Delimiter(r"<\?=", _php_end, OUTPUT, "php"),
    Delimiter(
        r"<\?(?:php\b|PHP\b|(?=\s|echo\b))",
        _php_end,
        STATEMENT,
        "php",
        # One statement that prints.
        prints=re.compile(r"\s*(?:echo|print\w*|_e|esc_\w+_e)\b[^;]*+[;\s]*\Z"),
    ),
)
_MUSTACHES = (
    Delimiter(r"\{\{~?!--", up_to(r"--~?\}\}"), COMMENT),
    Delimiter(r"\{\{~?!", "}}", COMMENT),
    Delimiter(r"\{\{-?\s*/\*", up_to(r"\*/\s*-?\}\}"), COMMENT),
    Delimiter(r"\{\{\{(?!\{)", "}}}", OUTPUT),
    Delimiter(
        r"\{\{(?!\{)",
        "}}",
        OUTPUT,
        states=re.compile(
            r"[~-]?\s*(?:[#/^>]|(?:if|else|end|range|with|define|block)\b|\$\w+ *:=)"
        ),
    ),
)
_JINJA = (
    Delimiter(r"\{%-?\s*comment\b", up_to(r"\{%-?\s*endcomment\s*-?%\}"), COMMENT),
    Delimiter(r"\{%-?\s*highlight\b", up_to(r"\{%-?\s*endhighlight\s*-?%\}"), COMMENT),
    Delimiter(r"\{%-?\s*#", "%}", COMMENT),
    # Not the selector in `@media print {#menu {`.
    Delimiter(r"\{#(?![\w-]+[\w .,>#-]*\{(?![{%]))", "#}", COMMENT),
    Delimiter(
        r"\{%", "%}", STATEMENT, prints=re.compile(r"-?\s*(?:url|static|trans\w*|echo|firstof)\b")
    ),
)
_SMARTY = (
    Delimiter(r"\{\*", "*}", COMMENT),
    Delimiter(r"\{literal\}", "{/literal}", None),
    Delimiter(
        r"\{(?=/?(?:if|else|elseif|foreach|foreachelse|for|section|block|assign|capture|strip)\b"
        r"(?!\s*\([^$]))",
        balanced,
        STATEMENT,
    ),
    Delimiter(r"\{(?=\$\w|(?:l|url|include|hook|literal)\s+\w+=|[lr]delim\})", balanced, OUTPUT),
)
_SCRIPTS = Delimiter(r"<(?:script|style)\b[^>]*(?<!/)>", up_to(r"</(?:script|style)\s*>"), None)
_BRACES = (
    _SCRIPTS,
    Delimiter("<!--", "-->", None),
    Delimiter(r"\{\s*/\*", up_to(r"\*/\s*\}"), COMMENT),
    Delimiter(r"\{(?=\s*false\s*&&)", balanced, COMMENT),
    Delimiter(r"\{(?=[#:/@])", balanced, STATEMENT, prints=re.compile("@html")),
    Delimiter(r"\{", _unless_markup, OUTPUT),
)
_BLADE_WORDS = (
    "if|elseif|else|unless|isset|empty|foreach|forelse|for|while|switch|case|break|default|auth"
    "|guest|can|env|production|section|push|prepend|once|verbatim|extends|include|yield|stack|php"
)

# A .html file does not say which engine reads it, and their delimiters do not clash.
HTML = Dialect(*_MUSTACHES, *_JINJA, *_angles(""), *_PHP, Delimiter(r"\[\[(?=\$\{)", "]]", OUTPUT))
PHP = Dialect(*_PHP)
BLADE = Dialect(
    Delimiter(r"\{\{--", "--}}", COMMENT),
    Delimiter(r"@\{\{", "}}", None),
    Delimiter(r"\{\{", "}}", OUTPUT),
    Delimiter(r"\{!!", "!!}", OUTPUT),
    Delimiter(r"@php\b(?!\s*\()", "@endphp", STATEMENT, "php"),
    Delimiter(r"@(?:json|js|lang)\s*\(", balanced, OUTPUT),
    Delimiter(rf"\B@(?:{_BLADE_WORDS})[ \t]*\(", balanced, STATEMENT),
    Delimiter(rf"\B@(?:end)?(?:{_BLADE_WORDS}|stop|csrf)\b", at_once, STATEMENT),
    *_PHP,
)
RAZOR = Dialect(
    Delimiter(r"@\*", "*@", COMMENT),
    Delimiter(r"@@|\B@(?:media|keyframes|import|font-face)\b", at_once, None),
    Delimiter(r"@if\s*\(\s*false\s*\)(?=\s*\{)", _with_braces, COMMENT),
    Delimiter(r"@(?:code|functions)(?=\s*\{)", _with_braces, STATEMENT, "csharp"),
    Delimiter(r"@\{", _unless_markup, STATEMENT, "csharp"),
    # Without the `@`, these are JavaScript too.
    Delimiter(r"\B@(?=(?:if|for|while|switch|try)\b)|</?text>|@:", at_once, COMMENT),
    Delimiter(r"\B@(?:foreach|using|lock)\s*\(", balanced, STATEMENT),
    Delimiter(r"\B@section\s+\w+", at_once, STATEMENT),
    Delimiter(r"\B@(?:model|using|inject|page|inherits|implements)[ \t]", up_to(r"(?m)$"), COMMENT),
    Delimiter(r"@\(", balanced, OUTPUT),
    Delimiter(r"\B@(?=[A-Za-z_])(?![\w:-]+=[\"'])", _razor_expression, OUTPUT),
)
SVELTE = Dialect(*_BRACES)
ASTRO = Dialect(Delimiter(r"\A\s*---", "\n---", STATEMENT, "typescript"), *_BRACES)
VUE = Dialect(_SCRIPTS, Delimiter(r"\{\{", "}}", OUTPUT))
_JSP = Dialect(*_angles("java"), Delimiter(r"[$#]\{", balanced, OUTPUT))
_FREEMARKER = Dialect(
    Delimiter("<#--", "-->", COMMENT),
    Delimiter("</?#", ">", STATEMENT),
    Delimiter(r"\$\{", balanced, OUTPUT),
)

DIALECTS = {
    suffix: dialect
    for suffixes, dialect in (
        (".html .htm .xhtml .jinja .jinja2 .j2 .djhtml .twig .njk .nunjucks .liquid", HTML),
        (".hbs .handlebars .mustache .tmpl .gohtml .gotmpl .pt .zpt .cpt .mako .vm .gsp", HTML),
        (".dtml .mak .kid .swig .dust", HTML),
        (".php .phtml .ctp .inc .module", PHP),
        (".tpl", Dialect(*_SMARTY, *HTML.delimiters)),
        (".erb .rhtml", Dialect(*_angles("ruby"))),
        (".ejs", Dialect(*_angles("javascript"))),
        (".aspx .ascx .master", Dialect(*_angles("csharp"))),
        (".jsp .jspf", _JSP),
        (".ftl .ftlh", _FREEMARKER),
        (".cshtml .razor", RAZOR),
        (".vue", VUE),
        (".svelte", SVELTE),
        (".astro", ASTRO),
    )
    for suffix in suffixes.split()
}
