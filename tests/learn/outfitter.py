"""The main test store's path, as discovery saved it in format 1."""

from pathlib import Path

import pytest

from tillproof.learn import path_file

SAVED = Path(__file__).with_name("outfitter.toml")


def text_for(store, *edits):
    text = SAVED.read_text(encoding="utf-8").replace("http://shop.localhost", store.url)
    for old, new in edits:
        assert old in text
        text = text.replace(old, new, 1)
    return text


def path_for(store, *edits):
    return path_file.loads(text_for(store, *edits))


def each(names, *quick):
    """One test for each name. All but the quick ones are long."""
    assert set(quick) <= set(names)
    return [pytest.param(name, marks=() if name in quick else pytest.mark.long) for name in names]
