"""A shop prints the sandbox's own access tokens."""

import pytest
from planted import USERS_VARIABLES, plant, sweep


@pytest.mark.long
def test_neither_the_account_nor_its_tokens_are_kept(tmp_path, offline, account):
    issued = tmp_path / "issued"
    plant(tmp_path / "shop", "", ("MOTTO =", f'ISSUED = "{issued}"\nMOTTO ='))
    env = {**USERS_VARIABLES, "TILLPROOF_HOME": str(tmp_path / "out"), "TILLPROOF_NO_STORE": "0"}
    proof = offline("prove", "shop", "--only", "plain-purchase", env=env)
    assert proof.code == 0, proof.output
    for name in ("output", "report.json"):
        (tmp_path / name).rename(tmp_path / "out" / name)
    account = {name: value for name, value in account.items() if "@" not in value}
    found = sweep(tmp_path, token=issued.read_text().split()[1], **account)
    assert found == {"control": {"report.json", "run.json", "shop.log", "tillproof.sqlite"}}
