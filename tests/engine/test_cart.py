from tillproof.engine.cart import Cart

CAP, BOOT = ("cap", 1), ("boot", 1)


def test_an_add_is_in_every_possible_cart_unless_it_was_refused_or_locked_out():
    cart = Cart()
    cart.added("cap", 1, refused=False)
    cart.may_be_emptied()
    cart.added("boot", 1, refused=False)
    assert set(cart.possible) == {(BOOT,), (BOOT, CAP)}
    cart.locked = True
    cart.changed("boot", 0, refused=False)
    assert set(cart.possible) == {(), (CAP,), (BOOT,), (BOOT, CAP)}


def test_no_reading_of_a_negative_quantity_takes_money_off():
    cart = Cart()
    cart.added("cap", -1, refused=False)
    cart.added("boot", 1, refused=False)
    assert set(cart.possible) == {(BOOT,), (BOOT, CAP)}
