"""Sets up payment, shipping, a menu and a home page for EverShop's demo products."""

import os

import httpx2

SETTINGS = {
    "codPaymentStatus": 1,
    "codDisplayName": "Cash on delivery",
    "paypalPaymentStatus": 1,
    "paypalDisplayName": "PayPal",
    "paypalClientId": "client",
    "paypalClientSecret": "secret",
    "paypalPaymentIntent": "CAPTURE",
}
COUNTRIES = ["US", "GB", "DE", "FR", "ES"]
admin = httpx2.Client(base_url=os.environ["URL"], timeout=120)


def send(method, path, **body):
    answer = admin.request(method, path, json=body)
    if not answer.is_success:
        raise SystemExit(f"{method} {path} answered {answer.status_code}: {answer.text}")
    return answer.json()["data"]


send("POST", "/admin/user/login", email="admin@example.com", password="only4example")
send("POST", "/api/settings", **SETTINGS)
zone = send("POST", "/api/shippingZones", name="Abroad and at home", countries=COUNTRIES)
method = send("POST", "/api/shippingProviders/core/methods", name="Standard post")
rate = {"method_id": method["uuid"], "zone_id": zone["uuid"], "cost": "5.00", "is_enabled": True}
send("POST", "/api/shippingProviders/core/rates", **rate)

link = {"id": "1", "name": "Accessories", "url": "/accessories", "type": "custom", "children": []}
menu = {"menus": [link], "isMain": True}
featured = {"collection": "homepage", "count": 4, "countPerRow": 4}
for kind, route, area, settings in (
    ("basic_menu", "all", "headerMiddleLeft", menu),
    ("collection_products", "homepage", "content", featured),
):
    widget = {"name": kind, "type": kind, "status": 1, "settings": settings}
    send("POST", "/api/widgets", **widget, route=[route], area=[area])
