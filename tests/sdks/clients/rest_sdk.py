import paypalrestsdk

paypalrestsdk.configure(mode="sandbox", client_id="made-up", client_secret="made-up")
payment = paypalrestsdk.Payment(
    {
        "intent": "sale",
        "payer": {"payment_method": "paypal"},
        "redirect_urls": {"return_url": "http://localhost/a", "cancel_url": "http://localhost/b"},
        "transactions": [{"amount": {"total": "25.00", "currency": "USD"}}],
    }
)
assert payment.create(), payment.error
assert payment.execute({"payer_id": input(f"approve {payment.id}\n")}), payment.error
sale = payment.transactions[0].related_resources[0].sale
print(sale.state)
refund = paypalrestsdk.Sale({"id": sale.id}).refund(
    {"amount": {"total": "10.00", "currency": "USD"}}
)
assert refund.success(), refund.error
print(refund.state)
