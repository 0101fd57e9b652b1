"""The shop file, `tillproof.toml`: reading it, checking it, and pointing at its mistakes."""

from tillproof.shop.file.loading import FILE_NAME, load
from tillproof.shop.file.shop_file import ShopFile

__all__ = ["FILE_NAME", "ShopFile", "load"]
