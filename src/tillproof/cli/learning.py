"""`tillproof discover` and `tillproof check`: what they do and print."""

import os
import re
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError
from rich.console import Console

from tillproof.cli.output import check_writable, open_console, write_report
from tillproof.cli.storing import store
from tillproof.core.errors import InputError, TillproofError, suggest
from tillproof.learn import path_file
from tillproof.learn.path import Access, Buyer, CheckoutPath
from tillproof.report import json
from tillproof.report.checks import as_document, print_check, print_usage
from tillproof.report.lines import say, text, wrapped
from tillproof.system.files import replace_file
from tillproof.system.settings import model_name

if TYPE_CHECKING:
    from tillproof.learn.adviser import Adviser


def access_from(
    proxy: str | None, header: str | None, secret_env: str | None, address_lookup: str | None
) -> Access:
    secret = secret_env and _variable(secret_env, "--secret-env")
    given = {"proxy": proxy, "header": header, "secret": secret, "address_lookup": address_lookup}
    try:
        return Access.model_validate({key: text for key, text in given.items() if text is not None})
    except ValidationError as error:
        raise InputError(*error.errors()[0]["ctx"]["error"].args[:2]) from None


def buyer_from(email: str | None, password_env: str | None, details: list[str]) -> Buyer:
    given = {}
    for detail in details:
        key, equals, value = (part.strip() for part in detail.partition("="))
        keys = [name for name in Buyer.key_names() if name != "password"]
        if not equals or key not in keys:
            raise InputError(
                f"--buyer takes KEY=VALUE, and has no key {key!r}.", suggest(key, keys)
            )
        given[key] = value
    if email is not None:
        given["email"] = email.strip()
    if not re.fullmatch(r"\S+@\S+", given.get("email", "a@b")):
        raise InputError(f"{given['email']!r} is not an email address.")
    if not re.fullmatch(r"[A-Za-z]{2}", given.get("country", "US")):
        raise InputError(f"{given['country']!r} is not a country.", "Write its code, such as DE.")
    if password_env and "email" not in given:
        raise InputError("--password-env needs the account's address.", "Give it with --email.")
    given |= {"country": given["country"].upper()} if "country" in given else {}
    given |= {"password": _variable(password_env, "--password-env")} if password_env else {}
    return Buyer.model_validate(given)


def adviser_from(model: str | None, max_cost: str) -> "Adviser | None":
    if not re.fullmatch(r"\d{1,6}(\.\d{1,6})?", cap := max_cost.strip().removeprefix("$")):
        raise InputError(f"--max-cost {max_cost!r} is not an amount.", "Write dollars, as in 0.50.")
    if not model_name(model):
        return None
    from tillproof.learn.adviser import open_adviser

    return open_adviser(model, Decimal(cap))


def run_discover(
    url: str,
    out: Path,
    buyer: Buyer,
    access: Access,
    adviser: "Adviser | None",
    *,
    may_sign_up: bool,
) -> None:
    from tillproof.learn.discovery import NotReached, discover

    check_writable(out, "--out")
    old = path_file.read_text(out) if out.is_file() else ""
    if old.strip():
        try:
            path_file.loads(old)
        except InputError:
            raise InputError(
                f"--out would overwrite {out}, which is no path.", "Name another file."
            ) from None
    console = open_console()
    say(console, text("Learning the checkout. No order will be placed.", "bold"))
    try:
        found = discover(
            url,
            buyer=buyer,
            access=access,
            adviser=adviser,
            tell=lambda doing: say(console, text(f"  {doing}", "dim")),
            may_sign_up=may_sign_up,
        )
    except NotReached as error:
        print_usage(console, error.usage)
        if kept := _keep(console, "stuck.jpg", error.screenshot):
            say(console, f"The page where it stopped: {kept}")
        raise
    earlier = _keep(console, out.name, old.encode()) if old.strip() else None
    holds_a_password = found.path.buyer.password and not buyer.password
    try:
        path_file.write(out, path_file.dumps(found.path), private=bool(holds_a_password))
        if earlier:
            say(console, text(f"The path that was in {out} is now {earlier}", "dim"))
    finally:
        _print_path(console, found.path, names_an_order=found.names_an_order)
        for note in found.notes:
            wrapped(console, note, 2)
        print_usage(console, found.usage)
    say(console, f"Saved in {out}. Replay it with: ", text(f"tillproof check {out}", "bold"))


def run_check(
    file: Path, access: Access, adviser: "Adviser | None", json_file: Path | None, *, heal: bool
) -> int:
    written = path_file.read_text(file)
    saved = path_file.loads(written, str(file))
    check_writable(json_file, "--json", inputs=(file,))
    from tillproof.learn.checking import check

    for_now = saved.access.model_copy(update=access.model_dump(exclude_unset=True))
    checked = check(saved.model_copy(update={"access": for_now}), heal=heal, adviser=adviser)
    console = open_console()
    print_check(console, checked.report)
    picture = _keep(console, "screenshot.jpg", checked.screenshot)
    if picture:
        say(console, text(f"  Screenshot: {picture}", "dim"))
    store(checked.report, screenshot=checked.screenshot)
    if checked.healed:
        healed = checked.healed.model_copy(update={"access": saved.access})
        _save_the_heal(console, file, written, healed)
    if json_file:
        document = {**as_document(checked.report), "screenshot": picture and str(picture)}
        write_report(json_file, json.dumps(document))
    return checked.report.exit_code()


def _save_the_heal(console: Console, file: Path, written: str, healed: CheckoutPath) -> None:
    if path_file.read_text(file) != written:
        say(console, text(f"{file} was changed meanwhile, so the heal was not saved.", "yellow"))
    elif kept := _keep(
        console, f"{file.stem}.v{healed.version - 1}{file.suffix}", written.encode()
    ):
        try:
            path_file.write(file, path_file.with_heal(written, healed))
        except TillproofError as error:
            say(console, text(f"The heal was not saved. {error.message}", "yellow"))
        else:
            say(console, f"{file} is now version {healed.version}. The one before is {kept}")


def _print_path(console: Console, path: CheckoutPath, *, names_an_order: bool) -> None:
    from tillproof.learn.expecting import named

    expect, known = path.expect, (*path.known.requests, *path.known.errors)
    console.print()
    if expect.payment or names_an_order:
        say(console, text("Reached the payment step.", "bold green"))
    else:
        say(
            console, text("Stopped at a button that may or may not place the order.", "bold yellow")
        )
        wrapped(console, "No means of payment was seen, and nothing behind it will be checked.", 2)
    rows = {
        "Product": f"{path.product.name}  {path.product.price}",
        "Payment": named(expect.payment) or "none found, so none is asserted",
        "Summary": f"shows {'an' if expect.total == 'amount' else 'a'} {expect.total}"
        + (", before the payment step" if expect.total_shown == "earlier" else ""),
        "Order button": f"{expect.order_button[0]} (never pressed)",
        "Basket": "emptied after each check"
        if path.steps.remove
        else "left as it is after a check",
    }
    for name, value in rows.items():
        say(console, text(f"  {name:<14}", "dim"), value)
    if expect.payment and not names_an_order:
        wrapped(
            console, "If a review page follows that button, it will not be checked.", 2, "yellow"
        )
    if known:
        say(console, text("  These fail already, and will not count as news:", "yellow"))
        for signature in known:
            say(console, text(f"    {signature}", "dim"))


def _keep(console: Console, name: str, content: bytes | None) -> Path | None:
    """In TILLPROOF_HOME. What cannot be kept there is said, and changes no result."""
    if content is None:
        return None
    from tillproof.engine.home import make_folder

    try:
        kept = make_folder("checks", datetime.now(UTC).strftime("%Y%m%d-%H%M%S-%f")) / name
        replace_file(kept, content, private=True)
    except (TillproofError, OSError) as error:
        say(console, text(f"{name} could not be kept. {error}", "yellow"))
        return None
    return kept.relative_to(Path.cwd()) if kept.is_relative_to(Path.cwd()) else kept


def _variable(name: str, flag: str) -> str:
    if not re.fullmatch(r"[A-Za-z_]\w*", name) or not os.environ.get(name):
        # What was given may be the secret itself, so it is not repeated.
        hint = "Put the secret in a variable, and give that variable's name."
        raise InputError(f"{flag} names no variable that is set.", hint)
    return f"{{env.{name}}}"
