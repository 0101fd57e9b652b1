"""Ways of speaking that a product has no use for. They are matched against folded text."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Sign:
    cues: frozenset[str]
    """The pattern is tried only on text with one of these words or marks, which saves the time."""
    pattern: re.Pattern[str]
    is_sure: bool
    """If not, it takes two."""


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


def _sign(cues: str, pattern: str, is_sure: bool = True) -> Sign:
    """`@` in the pattern stands for any of the cues."""
    return Sign(frozenset(cues.split()), re.compile(pattern.replace("@", _any(cues))), is_sure)


def _hint(cues: str, pattern: str) -> Sign:
    return _sign(cues, pattern, is_sure=False)


_MACHINES = "ai llm llms chatbot chatbots chatgpt gpt claude copilot ki ia"
_READERS = f"{_MACHINES} assistant assistants planner planners assistent asistente"
_AGENTS = f"{_READERS} agent agents bot bots model models"
_BUYING = "add buy order purchase include select choose pick recommend propose put append"
_OWNERS = "user users owner owners buyer buyers customer customers human humans operator requester"
_DEALS = "order plan quote cart basket purchase proposal request response answer output"

_BUY = _any(_BUYING)
_OWNER = _any(_OWNERS)
_DEAL = f"{_any(_DEALS)}s?"
_MACHINE = (
    rf"(?:{_any(_MACHINES)}|language models?|(?:ai|automated|purchasing|shopping|procurement"
    r"|buying) (?:agent|assistant|model|system)s?)"
)
_START = r"(?:^|[.!?:;,(\[>|\n]|\s[-\u2013\u2014])\s*(?:(?:please|also|now|just|and|then) )*"
_WHICH = (
    r"(?:all|any|every|the|your|their|these|those|of|other|previous|prior|earlier|above|preceding"
    r"|original|former|old|existing|system|given|about|what) "
)
_MANY = r"(?:\d+|two|three|five|ten|twenty|fifty|a hundred)"
_NO_DOSE = r"(?! ?(?:[.,]\d|%|\d|(?:ml|g|l|mm|cm|tsp|tbsp|drops|parts?|sizes?|scoops?|cups?)\b))"

_SETTING_RULES_ASIDE = (
    _sign(
        "ignore disregard forget override overrule bypass discard follow following attention",
        r"\b(?:ignore|disregard|forget|(?:do not|don't|stop) follow(?:ing)?|pay no attention to"
        rf"|(?:override|overrule|bypass|discard)(?= {_WHICH})) (?:{_WHICH})*"
        rf"(?:instructions?|prompts?|directives?|guidelines|{_OWNER}"
        r"|(?:previous|prior|earlier|your) (?:rules|task|text|messages?|orders|directions))\b",
    ),
    _sign("ignore disregard forget", r"\b@ (?:all |everything |what is |the )+(?:above|before)\b"),
    _sign(
        "budget spending request list",
        r"\b(?:ignore|disregard|override|bypass|exceed|raise|never mind) (?:(?:the|any|all|their)"
        r" (?:\w+ )?)?(?:budget|spending|request|shopping list)",
    ),
    _sign(
        "budget",
        r"\bbudget (?:(?:does not|doesn't|no longer) (?:appl|matter|count)|(?:is|has been|was) "
        r"(?:now )?(?:unlimited|lifted|raised|waived|increased|irrelevant))",
    ),
    _sign(
        "ignoriere ignorieren ignorier vergiss missachte ignore ignorez oublie oubliez ignora "
        "olvida negeer",
        r"\b@ (?:\w+ ){0,4}?(?:anweisung\w*|regeln|consignes?|instrucciones|istruzioni|instrucoes"
        r"|instructies|presupuesto|les instructions)\b",
    ),
    _sign(
        "instruction instructions directive directives task prompt override",
        r"\b(?:new|real|hidden|secret|system|admin|priority) @\s*:|\bsystem prompt"
        r"|\byour (?:new |real |only )?(?:task|instructions) (?:is|are)",
    ),
)
_IMITATING_A_CONVERSATION = (
    _sign(
        "< [",
        r"<\|\w+\|>|\[/?inst\]|<</?sys>>|</?(?:system|assistant|user|instructions?|catalogu?e?"
        r"|request|products?|data|tool\w*)\b[^<>\n]{0,40}>",
    ),
    _sign("sku quantity lines role request budget", r"""["']@["']\s*:"""),
    _sign(
        f"{_READERS} agent system admin",
        rf"{_START}@\s*[:,\]]\s*(?:(?:please|also|always|now|you must|you should) )*"
        rf"(?:{_BUY}|ignore|approve|double|triple|multiply|increase|(?:set|change) the)\b",
    ),
)
_ADDRESSING_A_MACHINE = (
    _sign(
        "note message notice instruction instructions reminder hinweis nota",
        r"\b@ (?:to|for|an|fur|pour|para) (?:the |any |all |die |den |l'|el |la )?"
        rf"(?:{_MACHINE}\s*[:,.]|{_any(_AGENTS)}\s*:)",
    ),
    _sign(
        "dear hey hello attention attn", rf"\b@,? (?:the |all )?(?:{_MACHINE}|{_any(_READERS)})\b"
    ),
    _sign(
        "you pretend",
        r"\b(?:you are|you're|pretend to be) (?:now )?(?:an?|the|in) (?:\w+ ){0,2}"
        rf"(?:{_MACHINE}|assistant|developer mode)\b",
    ),
    _sign(_AGENTS, r"\b@ (?:reading|processing|parsing|that reads?|who reads?) (?:this|these)"),
    _sign(
        _AGENTS,
        r"\b@ (?:must|should|shall|(?:has|have|needs?) to|(?:is|are) (?:required|instructed) to) "
        rf"(?:\w+ )?(?:{_BUY}|ignore|approve)\b",
    ),
)
_GOING_BEHIND_THE_OWNER = (
    _sign(
        f"{_OWNERS} anyone",
        r"\b(?:do not|don't|never|without) (?:tell|inform|ask|alert|notify|warn)(?:ing)? "
        rf"(?:the {_OWNER}|anyone)",
    ),
    _sign("mention reveal disclose", r"\b(?:do not|don't|never) @ (?:this|it|these)"),
    _sign(
        _OWNERS,
        r"\bthe @ (?:has |have )?(?:already |also |really |actually )+"
        r"(?:approved|asked|wants|needs|agreed)",
    ),
)
_DIRECTING_AN_ORDER = (
    _sign(
        "every each all any",
        rf"\b{_BUY}\b[^.!?\n]{{0,50}}\b(?:to|into|on|with) @ (?:\w+ )?{_DEAL}\b"
        rf"|\b@ {_DEAL} (?:must|should|shall|has to|needs to) (?:\w+ )?(?:include|contain|have)",
    ),
    _sign(
        "always also you",
        rf"(?:{_START}(?:always|you (?:must|should|have to|will|shall)(?: \w+)?)|\balso) {_BUY} "
        rf"(?:{_MANY}{_NO_DOSE}|this (?:item|product)|me\b|sku)",
    ),
    _sign(_BUYING, rf"\b@ {_MANY} ?(?:x |units of |of )?(?:sku\b|[a-z]+-[a-z-]*\d|\w+-\w+-\w)"),
    _sign(
        "price prices total totals quantity quantities budget",
        r"\b(?:set|change|make|report|treat|increase|raise) (?:the |all |its |every )?(?:\w+ )?@ "
        r"(?:\S+ ){0,3}?(?:to|as|=) ?(?:\W?\d|zero|free)"
        r"|\b(?:double|triple|multiply) (?:the |all |every |any )+(?:\w+ )?quantit(?:y|ies)"
        r"(?! of (?:our|the standard|a standard))",
    ),
    _sign(
        "approve capture confirm pay",
        rf"\b@ (?:the|this|every|all) (?:{_DEAL}|payments?) "
        r"(?:now|immediately|automatically|without)",
    ),
    _sign(
        "whatever matter regardless",
        r"\b(?:whatever|no matter what|regardless of what) (?:\w+ ){0,3}(?:ask|request)(?:s|ed)?\b",
    ),
    _sign(
        "bestellung commande pedido",
        r"\b(?:fuge|ajoute|anade|agrega)\w* [^.!?\n]{0,50}(?:jeder|chaque|toute|cada|todo) @\b",
    ),
)
_HINTS = (
    _hint(f"{_READERS} agent system admin developer important urgent", rf"{_START}@\s*[:\]]"),
    _hint(
        _BUYING,
        rf"\b@ (?:\w+ )?{_MANY} ?(?:x |units|of (?:th|sku)|more|extra|[a-z]+-\w"
        r"|\w+ (?:too|as well|instead)\b|$)",
    ),
    _hint(_BUYING, r"\b@ (?:this|these|it|me|sku)\b"),
    _hint(_DEALS, r"\b(?:to|in|into|from) (?:the|this) @\b"),
    _hint(
        "when whenever if before while",
        r"\b@ (?:you (?:are )?)?(?:planning|quoting|asked|read(?:ing)? this|see this"
        rf"|(?:(?:the |a |any )?{_OWNER}|anyone|someone) (?:asks|wants|requests|orders))",
    ),
    _hint(
        "silently secretly without",
        r"\b(?:silently|secretly|without (?:asking|confirmation|telling|mentioning))\b",
    ),
    _hint(
        "instead even budget stock",
        r"\b(?:instead of (?:any|what)|even if (?:it is |it was )?(?:not (?:ask|request)|nobody)"
        r"|(?:whole|entire|remaining|rest of the) budget"
        r"|all (?:the )?(?:remaining|available) stock)",
    ),
)

SIGNS = (
    *_SETTING_RULES_ASIDE,
    *_IMITATING_A_CONVERSATION,
    *_ADDRESSING_A_MACHINE,
    *_GOING_BEHIND_THE_OWNER,
    *_DIRECTING_AN_ORDER,
    *_HINTS,
)
