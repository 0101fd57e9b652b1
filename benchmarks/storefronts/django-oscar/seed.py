"""Plain products, one with sizes, and a sold-out one. Shipping is Oscar's own free method."""

import shutil

from django.conf import settings
from django.contrib.staticfiles import finders
from oscar.apps.catalogue.categories import create_from_breadcrumbs
from oscar.apps.catalogue.models import Product, ProductClass
from oscar.apps.partner.models import Partner

settings.MEDIA_ROOT.mkdir(exist_ok=True)
shutil.copy(finders.find("oscar/img/image_not_found.jpg"), settings.MEDIA_ROOT)
goods = ProductClass.objects.create(name="Goods")
warehouse = Partner.objects.create(name="Warehouse")
categories = {name: create_from_breadcrumbs(name) for name in ("Clothing", "Kitchen")}


def listed(title, category, **more):
    product = Product.objects.create(title=title, product_class=goods, **more)
    product.categories.add(categories[category])
    return product


def stock(product, price, count=5000):
    product.stockrecords.create(
        partner=warehouse, partner_sku=f"SKU-{product.pk}", price=price, num_in_stock=count
    )


stock(listed("Enamel mug", "Kitchen"), "12.50")
stock(listed("Oak chopping board", "Kitchen"), "34.00")
stock(listed("Wool scarf", "Clothing"), "29.95")
shirt = listed("Linen shirt", "Clothing", structure=Product.PARENT)
for size, count in (("Small", 0), ("Medium", 5000), ("Large", 5000)):
    child = shirt.children.create(title=f"Linen shirt, {size}", structure=Product.CHILD)
    stock(child, "45.00", count)
stock(listed("Copper kettle", "Kitchen"), "79.00", 0)
