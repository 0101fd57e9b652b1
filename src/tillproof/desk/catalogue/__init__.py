"""What the owner can buy, read from a CSV or JSON file."""

from tillproof.desk.catalogue.products import Catalogue, Product
from tillproof.desk.catalogue.reading import bundled_catalogue, read_catalogue

__all__ = ["Catalogue", "Product", "bundled_catalogue", "read_catalogue"]
