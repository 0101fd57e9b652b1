"""The databases and other servers that a shop needs beside it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from tillproof.shop.commands import Commands
from tillproof.shop.ports import is_open
from tillproof.shop.processes import wait_until
from tillproof.shop.templates import fill


@contextmanager
def running_service(shop_commands: Commands, name: str, port: int) -> Iterator[None]:
    spec, key = shop_commands.file.spec, ("services", name)
    service, timeout_s = spec.services[name], spec.shop.start_timeout_s
    own = {variable: fill(value, shop_commands.values) for variable, value in service.env.items()}
    commands = replace(shop_commands, env={**shop_commands.env, **own})
    commands.redact.add_named(own)
    if service.port and is_open(port):  # Whatever listens there would pass for the service.
        hint = "Stop what uses it, or run where the shop can be isolated."
        raise commands.failure((*key, "port"), f"Port {port} is taken.", hint)
    for index, command in enumerate(service.prepare):
        commands.run((*key, "prepare", index), command, spec.seed.timeout_s)
    log_name = f"service-{name}"
    process = commands.start((*key, "start"), service.start, log_name)

    def is_ready() -> bool:
        # A daemon that renames itself cannot be traced to its command, but its port tells.
        if (code := process.death()) is not None and (code or not is_open(port)):
            output = commands.tail(log_name)
            raise commands.death((*key, "start"), code, output, " before it was ready")
        if service.ready is None:
            return is_open(port)
        return commands.attempt((*key, "ready"), service.ready, timeout_s)[0] == 0

    try:
        if not wait_until(is_ready, timeout_s):
            hint = f"Have it listen on {{{name}.port}}, or give it a ready command that succeeds."
            raise commands.failure(
                key, f"It was not ready within {timeout_s:g} s.", hint, commands.tail(log_name)
            )
        yield
    finally:
        process.stop()
