"""python -m tillproof.shop.databases take ADDRESS DUMP [SHOP_FOLDER]
python -m tillproof.shop.databases serve|fill DUMP DATA PORT
python -m tillproof.shop.databases restock ADDRESS_OF_THE_COPY TABLE COLUMN
"""

import sys
from pathlib import Path

from tillproof.core.errors import InputError, TillproofError
from tillproof.shop.databases.address import Server, server_at, with_password
from tillproof.shop.databases.drivers import driver_for
from tillproof.shop.databases.stocking import restock


def main(arguments: list[str]) -> None:
    match arguments:
        case ["take", address, dump, *rest] if len(rest) < 2:
            source = with_password(_server(address), Path(*rest))
            Path(dump).mkdir(mode=0o700, parents=True, exist_ok=True)
            with driver_for(source) as driver:
                driver.take(source, Path(dump, "content"))
            Path(dump, "address").write_text(source.address(), encoding="utf-8")
        case ["serve" | "fill" as verb, dump, data, port] if port.isdecimal():
            source = _server(Path(dump, "address").read_text(encoding="utf-8"))
            with driver_for(source) as driver:
                if verb == "serve":
                    driver.serve(Path(data), int(port))
                driver.fill(source, Path(dump, "content"), Path(data), int(port))
        case ["restock", address, table, column]:
            restock(address, table, column)
        case _:
            raise InputError(f"Usage: {__doc__}")


def _server(address: str) -> Server:
    if (server := server_at(address)) is None:
        raise InputError("The address must begin with postgresql://, mysql:// or mongodb://.")
    return server


try:
    main(sys.argv[1:])
except (TillproofError, OSError) as error:
    sys.exit(str(error))
