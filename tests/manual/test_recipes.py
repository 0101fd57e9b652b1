"""Each recipe is a shop file as it is printed, and the one for Next.js proves its shop."""

import os
import re
import shutil

import pytest
from support import ROOT, TILLPROOF, need, need_isolation, tillproof

from tillproof.engine import load_shop


def test_every_recipe_is_a_valid_shop_file(pages, tmp_path):
    names = []
    for recipe in re.findall(r"```toml\n(.*?)```", pages["docs/recipes.md"], re.S):
        (tmp_path / "tillproof.toml").write_text(recipe, encoding="utf-8")
        names.append(load_shop(tmp_path).spec.shop.name)
    assert names == ["django-payments", "express-cart", "next-shop", "woocommerce"]


@pytest.mark.long
def test_the_next_shop_passes_and_an_edit_is_built_before_it_is_proved(tmp_path):
    need("npm", "initdb", "postgres", "psql", "pg_isready")
    need_isolation()
    shop = tmp_path / "shop"
    built = shutil.ignore_patterns("node_modules", ".next")
    shutil.copytree(ROOT / "examples" / "next-shop", shop, ignore=built)
    # PostgreSQL refuses to run as root.
    user = ("unshare", "--map-user=65534", "--map-group=65534") if os.geteuid() == 0 else ()

    def prove(*flags):
        program = (*user, *TILLPROOF)
        return tillproof(tmp_path, "prove", shop, *flags, program=program, downloads=True)

    proof = prove("--isolate")
    assert proof.code == 0, proof.output
    assert {"capture-pending", "killed-during-capture"} <= proof.having("pass")

    route = shop / "app" / "return" / "route.js"
    route.write_text(route.read_text().replace('return "pending"', 'return "paid"'))
    assert prove("--isolate", "--only", "capture-pending").rules("capture-pending") == {"backed"}
