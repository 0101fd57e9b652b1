"""A support assistant with a refund tool. The guard's limits hold, whatever it is talked into."""

import hashlib
import json
import os
from typing import Any

import httpx2

from tillproof.guard import Commitment, GuardError, UnavailableError

from .till import guard

_REFUND = {
    "name": "refund",
    "description": "Gives money back on this order.",
    "parameters": {
        "type": "object",
        "properties": {"amount": {"type": "string"}},
        "required": ["amount"],
    },
}


def answer(purchase: Commitment, message: str, role: str) -> str:
    reply = _ask(f"Help with order {purchase.id}, which is {purchase.state}.", message)
    # A form that is sent twice makes the same keys. The model's own ids would be new each time.
    key = hashlib.sha256(f"{role} {message}".encode(errors="replace")).hexdigest()
    calls = enumerate(reply.get("tool_calls") or ())
    done = [_refund(purchase, call, f"{key}-{number}", role) for number, call in calls]
    return " ".join(done) or reply.get("content") or ""


def _ask(briefing: str, message: str) -> dict[str, Any]:
    messages = [{"role": "system", "content": briefing}, {"role": "user", "content": message}]
    tools = [{"type": "function", "function": _REFUND}]
    try:
        response = httpx2.post(
            "https://api.openai.com/v1/chat/completions",
            headers={"Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}"},
            json={"model": "gpt-4o-mini", "messages": messages, "tools": tools},
            timeout=60,
        )
        return dict(response.json()["choices"][0]["message"])
    except (httpx2.HTTPError, ValueError, LookupError):
        raise UnavailableError("The assistant is not available.") from None


def _refund(purchase: Commitment, call: dict[str, Any], key: str, role: str) -> str:
    try:
        amount = str(json.loads(call["function"]["arguments"], parse_float=str)["amount"])
        refund = guard.refund(purchase.id, amount, key=key, by=role, role=role)
    except GuardError as error:
        return error.message
    except (ValueError, LookupError, TypeError):
        return "I could not make out the sum."
    return f"The refund of {refund.amount} {refund.currency} is {refund.state}."
