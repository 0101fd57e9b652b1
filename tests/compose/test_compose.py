import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support import TILLPROOF, environment, missing, need_isolation

from tillproof.compose import project, write_override
from tillproof.compose.project import find_program
from tillproof.core.errors import HarnessError, InputError
from tillproof.providers import default_provider

PROJECT = """
services:
  shop:
    image: wordpress:6
    ports: ["${WEB_PORT:-8080}:80"]
    environment: ["JAVA_TOOL_OPTIONS=-Dprice=$$5", "KEPT=yes", "https_proxy=http://mail:3128"]
    volumes: ["site:/var/www/html"]
    depends_on: [db]
    networks: { default: { aliases: [web] }, back: {} }
  db:
    image: mariadb
    networks: { back: { aliases: [mysql] } }
  mail:
    image: mailpit
    ports: ["8025:8025"]
  apart:
    image: redis
    networks: [elsewhere]
    ports: ["7000-7009:6379"]
  on-host:
    image: redis
    network_mode: host
networks: { back: {}, elsewhere: {} }
volumes: { site: {} }
"""


@pytest.fixture(autouse=True)
def compose_program():
    try:
        find_program()
    except HarnessError:
        missing("docker compose")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "compose.yaml").write_text(PROJECT)
    return tmp_path


def compose(folder, *arguments, **env):
    return subprocess.run(
        [*TILLPROOF, "compose", *arguments],
        cwd=folder,
        env=environment(folder, **env),
        capture_output=True,
        text=True,
        check=False,
    )


def merged(folder, *arguments, **env):
    """What `docker compose config` makes of the files in the printed command."""
    done = compose(folder, *arguments, **env)
    assert done.returncode == 0, done.stderr
    printed = next(line for line in done.stdout.splitlines() if line.endswith(" up --build"))
    config = [*shlex.split(printed)[:-2], "config", "--format", "json"]
    return json.loads(subprocess.run(config, cwd=folder, stdout=subprocess.PIPE, check=True).stdout)


def test_the_shop_has_only_an_internal_network_on_which_paypal_is_the_twin(folder):
    project = merged(folder, "--service", "shop")
    services = project["services"]
    assert project["networks"]["tillproof"]["internal"] is True
    assert services["shop"]["networks"] == {"tillproof": {"aliases": ["web"]}}
    aliases = services["tillproof-twin"]["networks"]["tillproof"]["aliases"]
    assert set(aliases) == set(default_provider().hosts)
    assert services["shop"]["depends_on"].keys() == {"db", "tillproof-twin"}

    assert services["db"]["networks"] == {n: {"aliases": ["mysql"]} for n in ("back", "tillproof")}
    assert services["mail"]["networks"].keys() == {"default", "tillproof"}
    assert services["apart"]["networks"].keys() == {"elsewhere"}


def test_the_shops_ports_move_to_the_sidecar_and_the_controls_stay_local(folder):
    services = merged(folder, "--service", "shop", "--port", "9999", WEB_PORT="81")["services"]
    assert "ports" not in services["shop"]
    ports = [(p.get("host_ip"), p["published"]) for p in services["tillproof-twin"]["ports"]]
    assert ports == [("127.0.0.1", "9999"), (None, "81")]
    assert services["mail"]["ports"][0]["published"] == "8025"


def test_the_ca_covers_each_bundle_and_no_key_reaches_the_shop(folder):
    arguments = ("--service", "shop", "--service", "mail", "--ca-bundle", "/own.pem")
    services = merged(folder, *arguments)["services"]
    mounts = {mount["target"]: mount["source"] for mount in services["shop"]["volumes"]}
    shared = Path(mounts["/tillproof"])
    wordpress = "/var/www/html/wp-includes/certificates/ca-bundle.crt"
    for bundle in ("/etc/ssl/certs/ca-certificates.crt", wordpress, "/own.pem"):
        assert (shared / "ca.pem").read_bytes() in Path(mounts[bundle]).read_bytes()
    assert mounts["/var/www/html"] == "site"
    assert wordpress not in [mount["target"] for mount in services["mail"]["volumes"]]
    assert not any(b"PRIVATE" in file.read_bytes() for file in shared.iterdir())
    variables = services["shop"]["environment"]
    assert (variables["KEPT"], variables["NODE_EXTRA_CA_CERTS"]) == ("yes", "/tillproof/ca.pem")
    assert variables["https_proxy"] == ""
    assert variables["JAVA_TOOL_OPTIONS"].startswith("-Dprice=$$5 -Djavax.net.ssl.trustStore=")


def test_the_users_own_override_is_kept_and_a_dollar_stays_text(folder):
    (folder / "compose.override.yml").write_text("services: { extra: { image: redis } }")
    arguments = ("--service", "extra", "--webhook", "http://extra/$hook", "--out", "a b/twin.yml")
    services = merged(folder, *arguments, TILLPROOF_HOME=str(folder / "$home"))["services"]
    assert services["tillproof-twin"]["command"][-1] == "http://extra/$$hook"
    assert services["extra"]["volumes"][0]["source"].startswith(f"{folder}/$$home/")


def test_writing_again_keeps_the_ca_that_running_containers_trust(folder):
    authorities = []
    for _ in range(2):  # Under a name that Compose reads by itself, too.
        done = compose(folder, "--service", "shop", "--out", "compose.override.yaml")
        assert done.returncode == 0, done.stderr
        authorities += [file.read_bytes() for file in folder.glob("home/compose/*/ca/*/ca.pem")]
    assert authorities == [authorities[0]] * 2


def test_the_sidecars_commands_serve_the_shop_and_the_user(folder):
    need_isolation()
    services = merged(folder, "--service", "shop")["services"]
    context = Path(services["tillproof-twin"]["build"]["context"])
    assert "cryptography==" in (context / "requirements.txt").read_text()
    assert (context / "tillproof" / "compose" / "relay.py").is_file()
    # As in a container, the twin is root, and so may listen on port 443.
    as_root = ["unshare", "--map-root-user", "--net", sys.executable]
    done = subprocess.run(
        [*as_root, Path(__file__).with_name("sidecar.py")],
        input=json.dumps(services),
        cwd=folder,
        env={"PATH": os.environ["PATH"]},
        capture_output=True,
        text=True,
        timeout=180,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert (seen["token"], seen["shop"], seen["relay_inside"]) == ("Bearer", "the shop", False)
    assert [call["path"] for call in seen["calls"]["calls"]] == ["/v1/oauth2/token"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--service shp", "Did you mean shop?"),
        ("--service on-host", "has network_mode host"),
        ("--service shop --out compose.yaml", "tillproof did not write it"),
        ("--service shop --out .", "cannot be written"),
        ("--service shop --ca-bundle certs/ca.pem", "--ca-bundle cannot be certs/ca.pem"),
        ("--service shop --port 8025", "mail publishes port 8025 too"),
        ("--service shop --port 7005", "apart publishes port 7005 too"),
        ("--service shop --ca-bundle /tillproof/ca.pem", "The CA is mounted at /tillproof"),
        ("--service shop --webhook shop/hook", "--webhook:"),
        ("--service shop nothing.yaml", "There is no file nothing.yaml"),
        ("--service shop broken.yaml", "Docker Compose cannot read broken.yaml"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(folder, arguments, message):
    (folder / "broken.yaml").write_text("services: [")
    done = compose(folder, *arguments.split())
    assert done.returncode == 2
    assert message in done.stderr
    assert sorted(file.name for file in folder.iterdir()) == ["broken.yaml", "compose.yaml"]
    assert (folder / "compose.yaml").read_text() == PROJECT


def test_a_missing_compose_is_named(folder):
    done = compose(folder, "--service", "shop", PATH=str(folder))
    assert done.returncode == 3
    assert "Docker Compose is not installed" in done.stderr


def test_a_compose_that_hangs_is_given_up(folder, monkeypatch):
    monkeypatch.setattr(project, "_TIMEOUT_S", 0.01)
    hanging = [sys.executable, "-c", "import time; time.sleep(60)"]
    with pytest.raises(HarnessError, match="gave no answer"):
        project.read_services(hanging, [folder / "compose.yaml"])


def test_a_pipe_is_refused_as_the_output(folder):
    os.mkfifo(pipe := folder / "pipe")
    with pytest.raises(InputError, match="not a plain file"):
        write_override(folder, ["shop"], out=pipe, bundles=(), port=8787, webhook=None)
