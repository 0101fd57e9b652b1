"""`tillproof discover` and `tillproof check`: their flags."""

from pathlib import Path
from typing import Annotated

import typer

from tillproof.cli.common import JsonFile, clear_errors

Model = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Asked where the rules are stuck. Default: TILLPROOF_MODEL."),
]
MaxCost = Annotated[str, typer.Option(metavar="USD", help="The most that the model may cost.")]
Proxy = Annotated[
    str | None, typer.Option(metavar="URL", help="Reach the shop through this proxy.")
]
Header = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The secret's header. Default: X-Tillproof-Secret."),
]
SecretEnv = Annotated[
    str | None,
    typer.Option(metavar="VARIABLE", help="Send this variable's value to the shop's own origin."),
]
AddressLookup = Annotated[
    str | None, typer.Option(metavar="URL", help="A service that tells our outgoing address.")
]
Email = Annotated[str | None, typer.Option(metavar="ADDRESS", help="The buyer's, or an account's.")]
PasswordEnv = Annotated[
    str | None, typer.Option(metavar="VARIABLE", help="Holds the password of that account.")
]
BuyerDetails = Annotated[
    list[str] | None,
    typer.Option(metavar="KEY=VALUE", help="A detail, such as country=DE. Repeatable."),
]
_INTERRUPTED = "Interrupted."


def discover(
    url: Annotated[str, typer.Argument(help="The shop's first page, or a product's.")],
    out: Annotated[Path, typer.Option(metavar="F", help="Write the path to F.")] = Path(
        "checkout-path.toml"
    ),
    email: Email = None,
    password_env: PasswordEnv = None,
    buyer: BuyerDetails = None,
    sign_up: Annotated[
        bool,
        typer.Option("--sign-up/--no-sign-up", help="Make an account if the shop demands one."),
    ] = True,
    model: Model = None,
    max_cost: MaxCost = "0.50",
    proxy: Proxy = None,
    header: Header = None,
    secret_env: SecretEnv = None,
    address_lookup: AddressLookup = None,
) -> None:
    """Learn the way through a shop's checkout, up to the order button."""
    with clear_errors(_INTERRUPTED):
        from tillproof.cli import learning

        access = learning.access_from(proxy, header, secret_env, address_lookup)
        person = learning.buyer_from(email, password_env, buyer or [])
        adviser = learning.adviser_from(model, max_cost)
        learning.run_discover(url, out, person, access, adviser, may_sign_up=sign_up)


def check(
    file: Annotated[Path, typer.Argument(help="A path that discover wrote.")],
    json_file: JsonFile = None,
    heal: Annotated[
        bool, typer.Option("--heal/--no-heal", help="Learn a new route if the shop has changed.")
    ] = True,
    model: Model = None,
    max_cost: MaxCost = "0.50",
    proxy: Proxy = None,
    header: Header = None,
    secret_env: SecretEnv = None,
    address_lookup: AddressLookup = None,
) -> None:
    """Replay a path once, and heal it if the shop has changed."""
    with clear_errors(_INTERRUPTED):
        from tillproof.cli import learning

        access = learning.access_from(proxy, header, secret_env, address_lookup)
        adviser = learning.adviser_from(model, max_cost) if heal else None
        raise typer.Exit(learning.run_check(file, access, adviser, json_file, heal=heal))
