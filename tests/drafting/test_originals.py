"""The ways by which a copy could reach the originals, or a secret the file."""

import pytest
from drafting.test_starting import DATABASE, REAL, drafted, lay, written

from tillproof.core.errors import InputError
from tillproof.learn.drafting.starting.command import in_the_copy
from tillproof.learn.drafting.starting.variables import variables_of
from tillproof.learn.drafting.starting.whereabouts import found_in
from tillproof.shop.working_copy import lay_out


@pytest.mark.parametrize("way", ["~/shop", "$HOME/shop", "../shop", "TOP/link", "TOP/shop"])
def test_every_way_into_the_folder_leads_into_the_copy(tmp_path, monkeypatch, way):
    monkeypatch.setenv("HOME", str(tmp_path))
    project = lay(tmp_path / "shop", {"app.py": ""})
    (tmp_path / "link").symlink_to("shop")
    way = way.replace("TOP", str(tmp_path))
    assert in_the_copy(f"cd {way} && run {way}/a", project) == "cd {data}/shop && run {data}/shop/a"
    elsewhere = f"run src{project.folder}/a ~/other /usr/bin http://localhost/shop"
    assert in_the_copy(elsewhere, project) == elsewhere


@pytest.mark.parametrize("database", [None, "instance/shop.db"])
def test_a_linked_folder_is_copied(tmp_path, database):
    lay(tmp_path, {"shared/shop.db": DATABASE, "shop/app.py": ""})
    (tmp_path / "shop/instance").symlink_to("../shared")
    file = drafted(tmp_path / "shop", {}, start="./serve", database=database).file()
    (data := tmp_path / "data").mkdir()
    lay_out(file, data, {}, confined=False)
    assert (data / "shop/instance/shop.db").resolve(strict=True).is_relative_to(data)
    assert "instance" in file.spec.seed.protect


def test_a_second_database_and_a_folder_of_the_settings_have_their_own_copies(tmp_path):
    settings = f"ORDERS_DB=orders.db\nGOODS_DB=goods.db\nINVOICES={tmp_path}/invoices\n"
    files = {"app.py": "import dotenv", ".env": settings}
    files |= {"orders.db": DATABASE, "goods.db": DATABASE}
    assert written(tmp_path, files, start="./serve")["shop"]["env"] == {
        "ORDERS_DB": "{data}/shop/orders.db",
        "GOODS_DB": "{data}/shop/goods.db",
        "INVOICES": "{data}/shop/invoices",
        "PORT": "{port}",
    }


@pytest.mark.parametrize(
    "address", ["mongodb+srv://db.invalid/?w=1", "libsql://db.invalid", "mysql://${WHERE}/shop"]
)
def test_a_database_that_cannot_be_copied_is_not_used(tmp_path, address):
    with pytest.raises(InputError, match="DATABASE_URL leads to a database that cannot be copied"):
        drafted(tmp_path, {".env": f"DATABASE_URL={address}"}, start="./serve")


def test_an_address_is_completed_from_other_variables(tmp_path):
    settings = "AT=db.invalid:27999\nMONGO_URI=mongodb://${AT}/?w=1\nDB_NAME=hats\n"
    project = lay(tmp_path, {".env": settings})
    server = found_in(project, variables_of(project), {})
    assert server.address() == "mongodb://db.invalid:27999/hats?w=1"


def test_secrets_under_other_names_stay_out_of_the_file(tmp_path):
    env = {"CHAT": f"https://chat.invalid/hook/{REAL}", "GPG_PASSPHRASE": "open sesame"}
    env |= {"FEED": "https://sesame@feed.invalid", "MAPS": "https://a.invalid/?api_key=sesame"}
    draft = drafted(tmp_path, {".env": "ADMIN_PW=sesame"}, start="./serve", env=env)
    assert draft.borrowed == env
    assert "sesame" not in draft.text()


@pytest.mark.parametrize(
    "command", ["export SECRET_KEY=abc; ./a", "cd . && ADMIN_PASSWORD='b' ./a", "./a --api-key c"]
)
def test_a_secret_in_a_command_is_refused(tmp_path, command):
    with pytest.raises(InputError, match="holds a password"):
        drafted(tmp_path, {}, start="./serve", seed=(command,))
    harmless = 'cd . && MODE=dev SECRET_KEY="$KEY" ./a --token $TOKEN --key key.pem'
    assert drafted(tmp_path, {}, start=harmless)["shop"]["start"] == harmless


def test_settings_in_an_inner_folder_lose_what_the_run_sets(tmp_path):
    files = {"app.py": "", "config/.env": "DATABASE=/srv/real.db\nCOLOUR=red\n"}
    lay(tmp_path / "shop", files)
    file = drafted(tmp_path / "shop", {}, start="./serve", env={"DATABASE": "{data}/a.db"}).file()
    (data := tmp_path / "data").mkdir()
    lay_out(file, data, {}, confined=False)
    assert (data / "shop/config/.env").read_text() == "COLOUR=red\n"
