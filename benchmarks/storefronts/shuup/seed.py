"""Stocks Shuup's mock products, and adds one with sizes and a sold-out one."""

from django.utils import translation
from shuup.core.models import Category, CategoryStatus, Product, SupplierModule
from shuup.testing import factories

translation.activate("en")
shop, supplier = factories.get_default_shop(), factories.get_default_supplier()
supplier.supplier_modules.add(SupplierModule.objects.get(module_identifier="simple_supplier"))
supplier.stock_managed = True
supplier.save()
Category.objects.update(status=CategoryStatus.VISIBLE, visible_in_menu=True)


def create(sku, name, price):
    product = factories.create_product(sku, shop, supplier, price, name=name)
    product.get_shop_instance(shop).categories.set(Category.objects.all())
    return product


shirt = create("shirt", "Linen shirt", 45)
for size in ("Small", "Medium", "Large"):
    create(f"shirt-{size}", f"Linen shirt, {size}", 45).link_to_parent(shirt)
kettle = create("kettle", "Copper kettle", 79)

for product in Product.objects.exclude(pk__in=[shirt.pk, kettle.pk]):
    supplier.adjust_stock(product.pk, 5000)
supplier.update_stock(kettle.pk)
