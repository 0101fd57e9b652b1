"""`tillproof compose`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tillproof.cli.twin import DEFAULT_PORT
from tillproof.core.errors import TillproofError

if TYPE_CHECKING:
    from tillproof.compose import Written


def compose(
    service: Annotated[
        list[str], typer.Option(metavar="NAME", help="A service that calls PayPal. Repeatable.")
    ],
    compose_file: Annotated[Path, typer.Argument(help="A compose file, or its folder.")] = Path(),
    out: Annotated[
        Path | None, typer.Option(metavar="F", help="Default: compose.tillproof.yaml beside it.")
    ] = None,
    ca_bundle: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="One more CA bundle in the container. Repeatable."),
    ] = None,
    port: Annotated[
        int, typer.Option(metavar="N", min=1, max=65535, help="For the twin's control page.")
    ] = DEFAULT_PORT,
    webhook: Annotated[
        str | None, typer.Option(metavar="URL", help="Such as http://SERVICE/hooks/paypal.")
    ] = None,
) -> None:
    """Write a compose override that puts the twin beside a shop."""
    from tillproof.cli.output import report_error
    from tillproof.compose import write_override

    try:
        written = write_override(
            compose_file, service, out=out, bundles=ca_bundle or (), port=port, webhook=webhook
        )
    except TillproofError as error:
        report_error(error)
        raise typer.Exit(error.exit_code) from None
    typer.echo(_instructions(written, f"http://127.0.0.1:{port}"))


def _instructions(written: "Written", twin: str) -> str:
    places = [
        (f"{name}, port {port['target']}", _published(port.get("published")))
        for name, port in written.ports
    ] or [("The shop", "publishes no port; its neighbours keep theirs")]
    places.append(("Ledger and controls", f"{twin}/_twin/"))
    width = max(len(label) for label, _ in places)
    browser = [
        "chromium",
        f"--user-data-dir={written.certificates.server.parent.with_name('browser')}",
        f"--proxy-server={twin}",
        f"--ignore-certificate-errors-spki-list={written.certificates.key_digest}",
    ]
    paragraphs = [
        f"Wrote {written.file}. Give the shop made-up PayPal credentials, and run:",
        f"  {shlex.join([*written.command, 'up', '--build'])}",
        "\n".join(f"  {label:<{width}}  {place}" for label, place in places),
        "Your usual browser would follow the shop to the real PayPal. Buy in this one:",
        f"  {shlex.join(browser)}",
    ]
    if written.has_wordpress:
        paragraphs.append(
            "Start WordPress once without the override first: it cannot unpack itself while its\n"
            "CA bundle is mounted over."
        )
    return "\n\n".join(paragraphs)


def _published(port: str | None) -> str:
    return f"port {port} of this machine, as before" if port else "a port that Docker picks"
