"""Seeded settings, and ways to damage a sound document a little.

`FUZZ_TIMES=30 pytest tests/fuzz` tries thirty times as many examples.
"""

import os
from copy import deepcopy

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st


def seeded(examples):
    return settings(
        max_examples=examples * int(os.environ.get("FUZZ_TIMES", "1")),
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


def places(holder):
    for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from places(holder[key])


@st.composite
def changed(draw, document, values, keys):
    """With a few values replaced, taken out, copied from elsewhere in it or given other keys."""
    document = deepcopy(document)
    for _ in range(draw(st.integers(1, 2))):
        if not (found := list(places(document))):
            break
        somewhere = st.integers(0, 10**6).map(lambda at, found=found: found[at % len(found)])
        holder, key = draw(somewhere)
        match draw(st.sampled_from(["replace", "replace", "add", "remove", "copy"])):
            case "remove":
                del holder[key]
            case "copy":
                other, other_key = draw(somewhere)
                holder[key] = deepcopy(other[other_key])
            case "add" if isinstance(holder, dict):
                holder[draw(keys)] = deepcopy(draw(values))
            case _:
                holder[key] = deepcopy(draw(values))
    return document


@st.composite
def spliced(draw, data, pieces):
    """With a few stretches cut out, or replaced by one of `pieces`."""
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, 10**6)) % (len(data) + 1)
        cut = draw(st.sampled_from([0, 0, 1, 2, 8, 40]))
        data = data[:at] + draw(pieces) + data[at + cut :]
    return data


def nested(leaves, keys):
    return leaves | st.recursive(
        leaves,
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=2),
        max_leaves=3,
    )
