"""`tillproof desk` refuses a bad start, and names the cause."""

import socket

import pytest
from model_servers import forget_models
from typer.testing import CliRunner

from tillproof.cli import app

SANDBOX = ["--backend", "sandbox"]
KEYS = {"PAYPAL_CLIENT_ID": "made-up", "PAYPAL_CLIENT_SECRET": "made-up"}


@pytest.mark.parametrize(
    ("flags", "variables", "cause"),
    [
        (["--catalogue", "none.csv"], {}, "none.csv"),
        (["--catalogue", "rupees.csv"], {}, "PayPal does not take"),
        (["--currency", "EUR"], {}, "Give --catalogue"),
        (["--limit", "lots"], {}, "--limit cannot be"),
        (["--owner", " "], {}, "--owner is empty"),
        (["--model", "anthropic:claude-haiku-4-5"], {}, "ANTHROPIC_API_KEY"),
        (SANDBOX, {}, "PAYPAL_CLIENT_ID and PAYPAL_CLIENT_SECRET"),
        (SANDBOX, KEYS | {"PAYPAL_ENVIRONMENT": "live"}, "never with real money"),
        (["--port", "taken"], {}, "is taken"),
    ],
)
def test_a_bad_start(tmp_path, monkeypatch, flags, variables, cause):
    forget_models(monkeypatch)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rupees.csv").write_text("sku,name,price,currency\nA,Bell,80.00,PKR\n")
    unset = dict.fromkeys([*KEYS, "PAYPAL_SECRET", "TILLPROOF_HOME", "TILLPROOF_MODEL"])
    with socket.create_server(("127.0.0.1", 0)) as taken:
        flags = [str(taken.getsockname()[1]) if flag == "taken" else flag for flag in flags]
        done = CliRunner().invoke(app, ["desk", "--port", "0", *flags], env=unset | variables)
    assert done.exit_code == 2, done.output
    assert cause in " ".join(done.output.split())
