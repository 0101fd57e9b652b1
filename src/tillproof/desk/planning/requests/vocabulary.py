"""The English that a request has besides the names of products."""

from tillproof.desk.catalogue.words import GRAMMAR, stem, stems

_MEASURES = (
    "mm cm m km inch foot g kg mg lb oz l ml cl dl gal gallon speed c v volt w watt mah ah gb tb "
    "gsm ply pin psi"
)
MEASURES = frozenset(map(stem, _MEASURES.split()))
"""After a number, these make it a size."""

_BULK = "box pack case carton crate bundle tray pallet"
HOLDERS = (
    f"{_BULK} bag bottle can tin jar tub roll reel set pair ream sack pot kit tube sleeve pouch "
    "bar spool"
)
BULK = stems(_BULK)
CONTAINERS = stems(HOLDERS)

FILLER = GRAMMAR | stems(
    "hi hello hey dear thanks thank thx cheers regards pls plz kindly ok okay yes yeah sure so "
    "need needed needs want wanted would could can should will shall must like love order buy "
    "get got send give bring add take make use have has had do does am was were been let go put "
    "purchase quote restock reorder require required looking look try mean meant think guess "
    "also too well just only more extra another again new spare fresh replacement usual good "
    "about around roughly approx approximately maybe perhaps probably say least total all "
    "one ones them they there then now today tomorrow tonight soon asap urgent urgently quickly "
    "next week weekend month monday tuesday wednesday thursday friday saturday sunday morning "
    "running run low out up left stock list shopping following item thing stuff supply size "
    "sized type kind version x no not but if possible really still actually instead rather "
    "enough sorry oh fine great shop here what something anything everything few several lot many"
)
"""Words that may tell two products apart, but that no product has to have."""
