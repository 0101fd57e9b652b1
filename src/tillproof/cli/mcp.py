"""`tillproof mcp`."""

from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from tillproof.cli.common import clear_errors
from tillproof.cli.desk import Backend
from tillproof.core.errors import InputError
from tillproof.core.extras import missing_extra


class Tools(StrEnum):
    """`all`, or one of the groups in `tillproof.mcp.server.GROUPS`."""

    ALL = "all"
    CODE = "code"
    PURCHASES = "purchases"


def mcp(
    root: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Paths are confined to DIR. Default: this folder."),
    ] = None,
    tools: Annotated[Tools, typer.Option(help="The group of tools to serve.")] = Tools.ALL,
    backend: Annotated[Backend, typer.Option(help="Which desk gets the proposals.")] = Backend.TWIN,
) -> None:
    """Serve tools to coding agents and assistants, over MCP on stdio."""
    with clear_errors():
        if find_spec("mcp") is None:
            raise missing_extra(InputError, "tillproof mcp", "mcp")
        from tillproof.mcp.server import GROUPS, serve
        from tillproof.mcp.toolbox import Settings

        serve(Settings(root, backend.chosen), list(GROUPS) if tools is Tools.ALL else [tools.value])
