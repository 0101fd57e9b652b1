"""Runs beside the twin, and carries published ports in to where Docker cannot publish them.

`python -m tillproof.compose.relay ADDRESS PORT:HOST:PORT...`
"""

import asyncio
import contextlib
import sys
from functools import partial

from tillproof.wire.streams import join


async def _carry(
    host: str, port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    try:
        await join((reader, writer), await asyncio.open_connection(host, port))
    except OSError as error:
        print(f"{host}:{port} cannot be reached: {error}", file=sys.stderr)
        writer.close()


async def _serve(address: str, *routes: str) -> None:
    servers = []
    for route in routes:
        own_port, host, port = route.split(":")
        carry = partial(_carry, host, int(port))
        servers.append(await asyncio.start_server(carry, address, int(own_port)))
    await asyncio.gather(*(server.serve_forever() for server in servers))


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        asyncio.run(_serve(*sys.argv[1:]))
