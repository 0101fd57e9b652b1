"""python -m tillproof.shop.cdn TARGET FOLDER_OR_ADDRESS..."""

import sys
from pathlib import Path

from tillproof.shop.cdn.addresses import Asset, asset_at, assets_under
from tillproof.shop.cdn.fetching import mirror


def main(arguments: list[str]) -> str | None:
    if len(arguments) < 2:
        return f"Usage: {__doc__}"
    target, *sources = arguments
    assets: list[Asset] = []
    for source in sources:
        if Path(source).is_dir():
            assets += assets_under(Path(source))
        elif asset := asset_at(source):
            assets.append(asset)
        else:
            return f"{source} is neither a folder nor a file of a CDN that has npm's packages."
    # A page may well work without one of its files, so none that is missing fails the set-up.
    for asset, trouble in mirror(assets, Path(target)):
        if trouble:
            print(f"No copy of {asset.host}{asset.path}: {trouble}.")
    return None


sys.exit(main(sys.argv[1:]))
