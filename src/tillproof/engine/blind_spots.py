"""What a scenario could not see, so that finding nothing is not yet a pass."""

from tillproof.core.history import History, Lack, Mail, Step
from tillproof.engine.needs import STOCK_LINE, WEBHOOK_LINE, is_about_events
from tillproof.rules.stock import bought_with_a_discount, stock_taken
from tillproof.scenarios import Scenario


def lack_after(scenario: Scenario, history: History) -> Lack | None:
    end, expects = history.end, history.expects
    if is_about_events(scenario) and history.undelivered_webhook:
        reason = "The shop's webhook seems to ignore even genuine events, so this proves nothing."
        return Lack(reason=reason, enable=f"{WEBHOOK_LINE}, and the webhook id in [shop.env]")
    counts_stock = any(taken for _, taken in stock_taken(history).values())
    counts_mail = any(mail.likeness in expects.mail for mail in history.all(Mail))
    if scenario.watches == "effects" and not (
        any(order.effects for order in end.orders) or counts_stock or counts_mail
    ):
        return Lack(
            reason="Charges and orders were not doubled, but no fulfilment could be counted.",
            enable="[orders] a column named effects: how often the order was fulfilled",
        )
    if scenario.watches == "tax" and history.pricing.tax_percent is None:
        return Lack(
            reason="Shop and ledger agree, but the shop file declares no tax to compare with.",
            enable="[pricing] tax_percent = 19  # or 0, where the prices include it",
        )
    if scenario.watches == "refunds" and not _shows_refunds(history):
        return Lack(
            reason="No more went back than was meant, but the shop's record of it cannot be read.",
            enable="[orders] a column named refunded: the sum that has gone back",
        )
    if scenario.person == "haggler" and all(s.action != "lower" for s in history.all(Step)):
        return Lack(reason="No saved price or total is a plain number near the basket's price.")
    if scenario.has("coupon") and not bought_with_a_discount(history):
        return Lack(reason="No order came to less than its price, so the coupon cannot be seen.")
    if scenario.watches == "stock" and not (expects.counted or scenario.has("coupon")):
        return Lack(reason="No sale has been seen to lower the stock.", enable=STOCK_LINE)
    return None


def _shows_refunds(history: History) -> bool:
    if any(order.refunded is not None for order in history.end.orders):
        return True
    partly = any(p.refunded and p.kept.amount for p in history.end.payments)
    return history.expects.has_refunded_status and not partly
