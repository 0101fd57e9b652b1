import shutil

from support import ROOT, need, need_isolation, tillproof

SHOP = ROOT / "examples" / "php-shop"


def test_the_php_shop_is_proved(tmp_path):
    need("php")
    need_isolation()
    proof = tillproof(tmp_path, "prove", SHOP, "--isolate")
    assert proof.code == 0, proof.output
    assert proof.having("fail") == proof.having("inconclusive") == set()
    assert len(proof.having("pass")) >= 40


def test_the_php_shop_fails_once_it_takes_a_pending_capture_for_money(tmp_path):
    need("php")
    need_isolation()
    checkout = shutil.copytree(SHOP, tmp_path / "shop") / "src" / "checkout.php"
    source = checkout.read_text("utf-8")
    checkout.write_text(source.replace("'PENDING' => 'pending'", "'PENDING' => 'paid'"), "utf-8")
    proof = tillproof(tmp_path, "prove", "shop", "--isolate", "--only", "capture-pending")
    assert proof.rules("capture-pending") == {"backed"}
