"""Uploads a scan to GitHub's code scanning."""

import base64
import gzip
import json
from collections import Counter
from urllib.parse import quote

from tillproof import __version__
from tillproof.core.scanning import Scan
from tillproof.github import runner
from tillproof.github.api import Api, ApiError
from tillproof.report.scan import sarif

_WAITS_S = (1, 2, 4, 8)
_DENIED = (
    "That needs `security-events: write`, which forks never get, and code scanning, which a "
    "private repository may lack. `sarif: false` turns the upload off."
)


def document(scan: Scan, key: str) -> str:
    whole = json.loads(sarif.render(scan, __version__))
    [run] = whole["runs"]
    # An upload replaces the last one of its category, which is all before the last slash.
    run["automationDetails"] = {"id": f"tillproof/{key}/" if key else "tillproof/"}
    seen: Counter[str] = Counter()
    for result, finding in zip(run["results"], scan.findings, strict=True):
        # GitHub follows an alert by this name alone, and its API does not work one out.
        seen[finding.fingerprint] += 1
        line_hash = f"{finding.fingerprint}:{seen[finding.fingerprint]}"
        result["partialFingerprints"]["primaryLocationLineHash"] = line_hash
    return json.dumps(whole, indent=2) + "\n"


def upload(api: Api, content: str, ref: str, commit: str) -> bool:
    """Whether GitHub took it. A refusal is a warning, and changes no verdict."""
    packed = base64.b64encode(gzip.compress(content.encode())).decode()
    body = {"commit_sha": commit, "ref": ref, "sarif": packed, "tool_name": "tillproof"}
    try:
        receipt = api.patiently(lambda: api.call("POST", "code-scanning/sarifs", body))
    except ApiError as error:
        hint = _DENIED if error.is_denial else ""
        runner.annotate("warning", f"The SARIF was not uploaded. {error} {hint}".rstrip())
        return False
    if errors := _processing_errors(api, str(receipt.get("id"))):
        runner.annotate("warning", f"GitHub could not process the SARIF: {errors}")
        return False
    runner.say(f"Uploaded the SARIF for {ref}.")
    return True


def _processing_errors(api: Api, receipt: str) -> str:
    """GitHub accepts an upload first, and reads it later."""
    for wait_s in _WAITS_S:
        try:
            state = api.call("GET", f"code-scanning/sarifs/{quote(receipt, safe='')}")
        except ApiError as error:
            if error.status != 404:
                break
            state = {}
        if state.get("processing_status") == "failed":
            return "; ".join(state.get("errors") or ["it gave no reason"])
        if state.get("processing_status") == "complete":
            break
        api.sleep(wait_s)
    return ""
