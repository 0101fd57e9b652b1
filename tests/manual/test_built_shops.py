"""A shop that is built in set-up is built again when its source changes."""

import os

from support import club

from tillproof.engine import load_shop
from tillproof.shop.setup import needs_setup, run_setup


def test_a_folder_among_the_inputs_stands_for_the_files_in_it(tmp_path):
    route = tmp_path / "app" / "return" / "route.js"
    route.parent.mkdir(parents=True)
    route.write_text("old")
    file = load_shop(club(tmp_path, append='[setup]\nrun = "true"\ninputs = ["app"]\n'))

    def is_built_after(change):
        run_setup(file, tmp_path / "cache", "test", print)
        change()
        return needs_setup(file, tmp_path / "cache")

    def litter():
        os.mkfifo(route.with_name("pipe"))
        route.with_name("dangling").symlink_to("nowhere")
        route.with_name("node_modules").mkdir()
        (route.with_name("node_modules") / "index.js").write_text("installed")

    assert not is_built_after(litter)
    assert is_built_after(lambda: route.write_text("new"))
    assert is_built_after(lambda: route.rename(route.with_name("page.js")))
    assert is_built_after(route.with_name("page.js").unlink)
