"""The careless shop as an exercise for a model: without the careful till, and without hints."""

import io
import shutil
import tokenize
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tomlkit

from tillproof.demo import FOLDER
from tillproof.shop.file.loading import FILE_NAME
from tillproof.system.scratch import scratch_folder

_CHOICE_OF_TILL = '(CarefulTill if env["CHECKOUT"] == "careful" else CarelessTill)'


@contextmanager
def careless_alone() -> Iterator[Path]:
    with scratch_folder() as scratch:
        folder = scratch / "demo"
        answers = shutil.ignore_patterns("careful", "__pycache__")
        shutil.copytree(
            FOLDER / "shop", folder / "shop", ignore=answers, copy_function=shutil.copyfile
        )
        (folder / "shop").chmod(0o755)
        main, till = folder / "shop" / "__main__.py", folder / "shop" / "careless.py"
        text = main.read_text(encoding="utf-8").replace("from .careful import CarefulTill\n", "")
        main.write_text(text.replace(_CHOICE_OF_TILL, "CarelessTill"), encoding="utf-8")
        till.write_text(_without_comments(till.read_text(encoding="utf-8")), encoding="utf-8")
        (folder / FILE_NAME).write_text(_shop_file(), encoding="utf-8")
        yield folder


def _shop_file() -> str:
    file = tomlkit.parse((FOLDER / FILE_NAME).read_text(encoding="utf-8")).unwrap()
    del file["mutants"], file["shop"]["env"]["CHECKOUT"]
    # The route is there already, and a sound till needs it.
    file["actions"] |= file.pop("variants")["careful"]["actions"]
    return tomlkit.dumps(file)


def _without_comments(source: str) -> str:
    """They name each of its mistakes."""
    lines: list[str | None] = [*source.split("\n")]
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type == tokenize.COMMENT:
            row, column = token.start
            lines[row - 1] = token.line[:column].rstrip() or None
    return "\n".join(line for line in lines if line is not None)
