"""An address that passes each country's usual checks, for a buyer who was given none."""

from typing import NamedTuple

from tillproof.learn.page.view import View
from tillproof.learn.path import Buyer


class Place(NamedTuple):
    address: str
    postcode: str
    city: str
    state: str
    phone: str
    """From the range that the country keeps for fiction, where it has one."""
    dialling_code: str


PLACES = {
    "US": Place("1 Main Street", "95131", "San Jose", "CA", "4085550100", "1"),
    "GB": Place("1 High Street", "EC1A 1BB", "London", "Greater London", "02079460000", "44"),
    "DE": Place("Musterstraße 1", "10115", "Berlin", "Berlin", "03023125000", "49"),
    "FR": Place("1 rue de la Paix", "75002", "Paris", "Paris", "0199001234", "33"),
    "ES": Place("Calle Mayor 1", "28013", "Madrid", "Madrid", "910000000", "34"),
    "AT": Place("Musterstraße 1", "1010", "Wien", "Wien", "015550100", "43"),
    "CH": Place("Musterstrasse 1", "8001", "Zürich", "Zürich", "0445550100", "41"),
    "IT": Place("Via Roma 1", "00184", "Roma", "Roma", "0655501000", "39"),
    "NL": Place("Voorbeeldstraat 1", "1012 AB", "Amsterdam", "Noord-Holland", "0205550100", "31"),
    "BE": Place("Rue Neuve 1", "1000", "Bruxelles", "Bruxelles", "025550100", "32"),
    "IE": Place("1 Main Street", "D02 X285", "Dublin", "Dublin", "015550100", "353"),
    "PL": Place("Przykładowa 1", "00-001", "Warszawa", "Mazowieckie", "225550100", "48"),
    "PT": Place("Rua Augusta 1", "1100-048", "Lisboa", "Lisboa", "210000000", "351"),
    "CA": Place("1 Main Street", "M5V 2T6", "Toronto", "Ontario", "4165550100", "1"),
    "AU": Place("1 George Street", "2000", "Sydney", "NSW", "0255501000", "61"),
    "NZ": Place("1 Queen Street", "1010", "Auckland", "Auckland", "095550100", "64"),
    "MX": Place("Calle Madero 1", "06000", "Ciudad de México", "CDMX", "5555501000", "52"),
}
STATE_NAMES = {"CA": "California", "NSW": "New South Wales", "CDMX": "Ciudad de México"}
# Shops that name their countries in their own way.
COUNTRY_NAMES = {"US": ["USA", "United States of America"], "GB": ["UK", "Great Britain"]}
_TONGUES = {
    "DE": ("warenkorb", "adresse weiter", "vorname"),
    "FR": ("panier", "prenom"),
    "ES": ("carrito", "apellidos"),
}


def home_of(view: View, prices: str = "") -> str:
    """The country that a page seems to be written for. `prices` is text that holds some."""
    language, _, region = view.language.upper().replace("_", "-").partition("-")
    if language in ("EN", "") and "£" in view.text + prices:
        return "GB"
    said = " ".join([view.words, *(control.words for control in view.content)])
    heard = (code for code, signs in _TONGUES.items() if any(sign in said for sign in signs))
    return next((code for code in (region, language, *heard) if code in PLACES), "US")


def living_in(buyer: Buyer, country: str) -> Buyer:
    """The buyer, with whatever they lack taken from that country's address."""
    place = PLACES.get(country.upper(), PLACES["US"])
    sample = {**place._asdict(), "country": country}
    lacking = {key: sample[key] for key, value in buyer if not value and key in sample}
    return buyer.model_copy(update=lacking)
