"""`tillproof doctor`."""

from pathlib import Path
from typing import Annotated

import typer

from tillproof.cli.common import JsonFile, Variant, clear_errors


def doctor(
    path: Annotated[
        Path | None,
        typer.Argument(help="A shop file, or its folder. Default: any here."),
    ] = None,
    variant: Variant = None,
    json_file: JsonFile = None,
) -> None:
    """Name what is missing on this machine, and how to get it."""
    with clear_errors("Interrupted."):
        from tillproof.cli.output import check_writable, open_console, write_report
        from tillproof.core.checkup import Checkup
        from tillproof.doctor import extras, machine, settings, shop
        from tillproof.engine import load_shop
        from tillproof.report import json
        from tillproof.report.checkup import print_checkup
        from tillproof.shop.file import FILE_NAME

        has_shop = path or variant or Path(FILE_NAME).is_file()
        file = load_shop(path or Path(), variant) if has_shop else None
        check_writable(json_file, "--json", inputs=(file.path,) if file else ())
        parts = [*machine.examine(), *extras.examine(), *settings.examine()]
        checkup = Checkup(parts=(*parts, *(shop.examine(file, parts) if file else ())))
        print_checkup(open_console(), checkup)
        if json_file:
            write_report(json_file, json.dumps(checkup.model_dump(mode="json")))
        raise typer.Exit(checkup.exit_code())
