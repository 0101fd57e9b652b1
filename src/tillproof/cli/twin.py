"""`tillproof twin`."""

import shlex
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tillproof.cli.common import clear_errors

if TYPE_CHECKING:
    from tillproof.server import Twin

DEFAULT_PORT = 8787

twin_app = typer.Typer(rich_markup_mode=None, subcommand_metavar="")


@twin_app.callback(invoke_without_command=True)
def twin(
    context: typer.Context,
    port: Annotated[
        int, typer.Option(metavar="N", help="For plain HTTP and the proxy. 0 is any free port.")
    ] = DEFAULT_PORT,
    tls_port: Annotated[
        int, typer.Option(metavar="N", help="For direct TLS. 0 is any free port.")
    ] = 0,
    listen: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The controls stay on loopback.")
    ] = "127.0.0.1",
    client_id: Annotated[
        str | None, typer.Option(metavar="ID", help="With --secret, accept only this pair.")
    ] = None,
    secret: Annotated[str | None, typer.Option(metavar="TEXT", help="See --client-id.")] = None,
    certificates: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Reuse or create the CA's files in DIR.")
    ] = None,
    webhook: Annotated[
        str | None, typer.Option(metavar="URL", help="Deliver every event to URL.")
    ] = None,
    allow_remote_webhooks: Annotated[
        bool, typer.Option("--allow-remote-webhooks", help="Deliver beyond this machine too.")
    ] = False,
) -> None:
    """Run the PayPal twin by itself, until Ctrl-C."""
    if context.invoked_subcommand:
        return
    with clear_errors(), suppress(KeyboardInterrupt):
        from tillproof.server import Twin

        with Twin(
            port=port,
            tls_port=tls_port,
            listen=listen,
            client_id=client_id,
            secret=secret,
            certificates=certificates,
            webhook=webhook,
            allow_remote_webhooks=allow_remote_webhooks,
        ) as running:
            _serve(running, restricted=client_id is not None)
    typer.echo("The twin has stopped.", err=True)


def _serve(running: "Twin", *, restricted: bool) -> None:
    from tillproof.system.scratch import scratch_folder

    with scratch_folder() as folder:
        file, variables = Path(folder, "variables.sh"), running.environment({})
        exports = (f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
        file.write_text("".join(exports), "utf-8")
        credentials = "the pair that you gave" if restricted else "any client id and secret"
        typer.echo(
            f"The PayPal twin is listening on {running.url}\n\n"
            f"  Ledger and controls  {running.url}/_twin/\n"
            f"  Credentials          {credentials}\n"
            f"  Webhook id           {running.webhook_id}\n"
            f"  Direct TLS           port {running.tls_port}, trusting {running.authority}\n\n"
            f"Set the shop's PayPal base address to {running.url}.\n"
            "Or leave the shop as it is, and start it in a shell that has run:\n\n"
            f"  . {shlex.quote(str(file))}\n\n"
            "Ctrl-C stops the twin."
        )
        while True:
            time.sleep(0.5)
            while running.errors:
                typer.echo(f"error: The twin broke: {running.errors.pop(0)!r}", err=True)
