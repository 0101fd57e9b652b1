"""A generated tree of source files, of which one in a hundred concerns PayPal, and its scan."""

import json
import random
import tomllib
from pathlib import Path

from benchmarks.measuring import TILLPROOF, BenchmarkError, Cost, cost_of, scratch_folder

INPUTS = Path(__file__).resolve().with_name("scan_inputs")
USUAL = 20_000
_ONE_IN = 100


def build_tree(root: Path, files: int) -> set[str]:
    """Writes the same tree each time, and gives the files that concern PayPal."""
    sources = tomllib.loads((INPUTS / "sources.toml").read_text("utf-8"))
    nouns, verbs, kinds = sources["nouns"], sources["verbs"], sources["kinds"]
    draw = random.Random(1)

    def filled(template: str, number: int) -> str:
        for name in ("noun", "other", "verb"):
            word = draw.choice(verbs if name == "verb" else nouns)
            template = template.replace(f"@{name}@", word).replace(
                f"@{name.title()}@", word.title()
            )
        return template.replace("@n@", str(number))

    def write(path: str, text: str) -> None:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")

    write(".gitignore", sources["gitignore"])
    paying = set()
    for number in range(files):
        pays = number < files // _ONE_IN
        weights = [kind["share"] for kind in kinds]
        kind = kinds[number % len(kinds)] if pays else draw.choices(kinds, weights)[0]
        lines = draw.randint(100, 380) if pays else min(draw.lognormvariate(4.5, 0.8), 1500)
        text = filled(kind["paypal"] if pays else kind["head"], number)
        while text.count("\n") < lines:
            text += "\n" + filled(draw.choice(kind["parts"]), draw.randrange(1000))
        area = draw.randrange(max(files // 400, 1))
        path = filled(f"services/s{area}/src/@other@/@verb@_@noun@_@n@{kind['suffix']}", number)
        write(path, text + kind.get("foot", ""))
        if pays:
            paying.add(path)
    return paying


def cost_of_a_scan(tree: Path, files: int, paying: set[str]) -> Cost:
    """With its report written and its run stored."""
    with scratch_folder() as home:
        written = home / "scan.json"
        command = [TILLPROOF, "scan", str(tree), "--format", "json", "--out", str(written)]
        env = {"TILLPROOF_HOME": str(home), "TILLPROOF_DATABASE_URL": ""}
        cost = cost_of(command, codes=(1,), env=env)
        report = json.loads(written.read_text("utf-8"))
    missed = paying - {finding["file"] for finding in report["findings"]}
    if trouble := [*report["crashes"], *report["unread"], *sorted(missed)]:
        raise BenchmarkError(f"The scan missed something: {trouble[:5]}")
    if report["files"] != files:
        raise BenchmarkError(f"The scan saw {report['files']} of {files} files.")
    return cost
