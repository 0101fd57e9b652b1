"""Adds plain products and a sold-out one to Cartridge's own demo product, which has variants."""

from decimal import Decimal

from cartridge.shop.models import Category, Product, ProductVariation

ProductVariation.objects.update(num_in_stock=5000)
category = Category.objects.get()
for title, price, count in (
    ("Enamel mug", "12.50", 5000),
    ("Wool scarf", "29.95", 5000),
    ("Copper kettle", "79.00", 0),
):
    product = Product.objects.create(title=title, content=f"<p>{title}</p>", available=True)
    product.variations.create(unit_price=Decimal(price), num_in_stock=count, default=True)
    product.copy_default_variation()
    category.products.add(product)
