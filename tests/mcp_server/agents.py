"""The official client, for tests that do not await."""

from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from support import TILLPROOF


class Agent:
    def __init__(self, root, portal, client):
        self.root, self.portal, self.client = root, portal, client

    def call(self, tool, hear=None, **arguments):
        return self.portal.call(partial(self.client.call_tool, tool, arguments, 120, hear))

    def answer(self, tool, hear=None, **arguments):
        result = self.call(tool, hear, **arguments)
        assert not result.is_error, result.content
        return result.structured_content

    def refusal(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert result.is_error
        return result.content[0].text


@contextmanager
def connected(root, *flags, env=None):
    """The server starts outside its root."""
    arguments = [*TILLPROOF[1:], "mcp", "--root", root.name, *flags]
    server = StdioServerParameters(command=TILLPROOF[0], args=arguments, cwd=root.parent, env=env)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server)) as client,
    ):
        yield Agent(root, portal, client)
