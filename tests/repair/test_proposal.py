import pickle
import tomllib

import pytest

from tillproof.core.errors import InputError
from tillproof.engine import load_shop
from tillproof.repair.proposal import parse, read

SHOP_FILE = """format = 1
products = [{ sku = "tea", price = "8.20" }]
orders = { command = "cat orders.json", paid = "paid" }
merchant.login = [{ post = "/login", save = { admin = "json:token" } }]

[shop]
name = "s"
currency = "EUR"
start = "serve"
env = { PORT = "{port}" }

[actions]
add = [{ post = "/add", save = { line = "json:id" } }]
remove = [{ post = "/remove/{line}" }]
checkout = [{ post = "/pay" }]
reconcile = ["php reconcile.php"]

[variants.fast.actions]
checkout = [{ post = "/fast" }]
cancel = [{ get = "/fast/cancel" }]
"""
PROPOSED = """[actions]
checkout = [
  { get = "{url}/checkout", save = { next = "json:next" } },
  { post = "{next}", json = { "a b" = 1.50, note = "ü\\"\\u202e" }, expect = [201, 409] },
]
finish = { post = "/api/orders/{payment.id}/capture" }
register = [{ post = "/join", form = { password = "{buyer.password}" } }]

[shop]
webhook = "/paypal/webhook"
"""


def shop_in(folder, text=SHOP_FILE, variant=None):
    folder.mkdir(exist_ok=True)
    (folder / "tillproof.toml").write_text(text, encoding="utf-8")
    return load_shop(folder, variant)


@pytest.fixture
def file(tmp_path):
    return shop_in(tmp_path)


def test_actions_are_merged_key_by_key_in_any_folder(file, tmp_path):
    proposal = parse(PROPOSED, "p.toml", file)
    applied = proposal.applied_to(shop_in(tmp_path / "copy"))
    actions, shop = applied.spec.actions, applied.spec.shop
    assert applied.folder == tmp_path / "copy"
    assert (len(actions.checkout), actions.sign_up[0].post) == (2, "/join")
    assert (actions.add, applied.spec.orders) == (file.spec.actions.add, file.spec.orders)
    assert shop.webhook == "/paypal/webhook"
    assert shop.env == {"PORT": "{port}", "PAYPAL_WEBHOOK_ID": "{paypal.webhook_id}"}
    assert "{paypal.webhook_id}" in applied.source.text
    assert proposal.text == PROPOSED
    assert proposal.changes(file)
    assert not proposal.changes(applied)


def test_a_failing_step_is_placed_in_the_file_that_it_came_from(file):
    source = pickle.loads(pickle.dumps(parse(PROPOSED, "p.toml", file).applied_to(file))).source
    assert source.place(("actions", "checkout", 1)) == "p.toml, line 4, actions.checkout[1]"
    assert source.place(("actions", "add")).endswith("tillproof.toml, line 13, actions.add")


def test_a_file_that_has_the_webhooks_id_keeps_its_own_name_for_it(tmp_path):
    file = shop_in(tmp_path, SHOP_FILE.replace('PORT = "{port}"', 'HOOK = "{paypal.webhook_id}"'))
    proposal = parse('shop.webhook = "/hook"', "p.toml", file)
    assert list(proposal.applied_to(file).spec.shop.env) == ["HOOK"]
    assert proposal.lines_for(file) == '[shop]\nwebhook = "/hook"\n'


def test_the_lines_say_the_same_and_can_be_accepted(file):
    proposal = parse(PROPOSED, "p.toml", file)
    lines = proposal.lines_for(file)
    assert tomllib.loads(lines)["shop"]["env"] == {"PAYPAL_WEBHOOK_ID": "{paypal.webhook_id}"}
    assert "\u202e" not in lines
    assert parse(lines, "q.toml", file).applied_to(file).spec == proposal.applied_to(file).spec


def test_the_variant_in_use_is_kept_and_its_lines_go_under_it(tmp_path):
    file = shop_in(tmp_path, variant="fast")
    proposal = parse(PROPOSED, "p.toml", file)
    applied, lines = proposal.applied_to(file), tomllib.loads(proposal.lines_for(file))
    assert (applied.variant, applied.spec.actions.cancel[0].get) == ("fast", "/fast/cancel")
    assert applied.spec.actions.checkout[0].get == "{url}/checkout"
    assert list(lines["variants"]["fast"]["actions"]) == ["checkout"]
    assert list(lines["actions"]) == ["finish", "register"]


@pytest.mark.parametrize("text", ["", "# none\n", 'actions.reconcile = ["php reconcile.php"]'])
def test_repeating_the_file_changes_nothing(file, text):
    proposal = parse(text, "p.toml", file)
    assert not proposal.changes(file)
    assert proposal.lines_for(file) == ""


def test_a_later_proposal_is_laid_over_an_earlier(file):
    later = parse('actions.finish = [{ post = "/done" }]', "q.toml", file)
    both = parse(PROPOSED, "p.toml", file).merged(later)
    spec = both.applied_to(file).spec
    assert (spec.actions.finish[0].post, spec.shop.webhook) == ("/done", "/paypal/webhook")
    assert parse(both.text, "r.toml", file).applied_to(file).spec == spec


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('orders.paid = ["new"]', "cannot be proposed"),
        ('products = [{ sku = "tea", price = "0.01" }]', "cannot be proposed"),
        ('shop.start = "other"', "cannot be proposed"),
        ('shop.env.A = "b"', "cannot be proposed"),
        ("variants.fast.actions.add = []", "cannot be proposed"),
        ('actions = "a"', "must be a table"),
        ('shop.webhook = "https://other.test/hook"', "not a path"),
        ('shop.webhook = "/{paypal.secret}"', "not a path"),
        ('actions.finnish = [{ get = "/" }]', "Did you mean finish?"),
        ('actions.finish = [{ gett = "/" }]', "no such key"),
        ('actions.finish = ["touch paid"]', "cannot run a command"),
        ('actions.reconcile = [{ run = "php other.php" }]', "cannot run a command"),
        ('actions.finish = [{ get = "https://other.test/" }]', "not the shop's own"),
        ('actions.finish = [{ goto = "//other.test/" }]', "not the shop's own"),
        ('actions.finish = [{ get = "{url}@other.test/" }]', "not the shop's own"),
        ('actions.finish = [{ get = "{paypal.api_url}/v2" }]', "not the shop's own"),
        ('actions.finish = [{ get = "/{env.HOME}" }]', "may hold a secret"),
        ('actions.finish = [{ get = "/", query = { "{paypal.secret}" = 1 } }]', "hold a secret"),
        ('actions.finish = [{ get = "/", headers = { a = "{admin}" } }]', "may hold a secret"),
        ('actions.finish = [{ get = "/", save = { "buyer.email" = "json:a" } }]', "has a value"),
        ('actions.finish = [{ get = "/{paymnet.id}" }]', "Did you mean {payment.id}?"),
        ('actions.capture = [{ click = "text:Capture" }]', "Only the buyer has a browser"),
        ("actions.remove = []", "cannot be emptied"),
        ("actions.finish = [", "not valid TOML"),
    ],
)
def test_anything_else_is_refused_with_its_line(file, line, cause):
    with pytest.raises(InputError) as refusal:
        parse(f"# proposed\n{line}\n", "p.toml", file)
    assert str(refusal.value).startswith("p.toml, line 2")
    assert cause in str(refusal.value)


def test_a_proposal_that_breaks_another_action_is_blamed(file):
    with pytest.raises(InputError, match=r"^p\.toml does not fit .* line 14, .*\{line\}"):
        parse('actions.add = [{ post = "/new" }]', "p.toml", file)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_saved_on_windows_is_read(file, tmp_path, encoding):
    (tmp_path / "p.toml").write_bytes(PROPOSED.replace("\n", "\r\n").encode(encoding))
    expected = parse(PROPOSED, "p.toml", file).lines_for(file)
    assert read(tmp_path / "p.toml", file).lines_for(file) == expected


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_utf_16_reads_the_same_and_a_code_page_is_named_as_the_cause(file, tmp_path, encoding):
    (tmp_path / "p.toml").write_text(PROPOSED, encoding=encoding)
    expected = parse(PROPOSED, "p.toml", file).lines_for(file)
    assert read(tmp_path / "p.toml", file).lines_for(file) == expected
    (tmp_path / "p.toml").write_text(f"# café\n{PROPOSED}", encoding="cp1252")
    with pytest.raises(InputError, match="line 1 is not UTF-8"):
        read(tmp_path / "p.toml", file)


def test_a_missing_file_and_a_folder_are_named(file, tmp_path):
    with pytest.raises(InputError, match="There is no file of actions at"):
        read(tmp_path / "p.toml", file)
    with pytest.raises(InputError, match="cannot be read"):
        read(tmp_path, file)
