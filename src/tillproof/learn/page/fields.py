"""Tells what a field asks for: by its autocomplete, then its label, then its name."""

import re
from functools import lru_cache

from tillproof.learn.page.view import Control
from tillproof.learn.page.words import Words, spoken

POSTAL = frozenset({"address", "house_number", "postcode", "city", "state", "country"})
PERSONAL = frozenset({"email", "password", "username", "first_name", "last_name", "name", "phone"})

_BY_AUTOCOMPLETE = {
    "email": "email",
    "username": "username",
    "new-password": "password",
    "current-password": "password",
    "given-name": "first_name",
    "family-name": "last_name",
    "name": "name",
    "honorific-prefix": "salutation",
    "organization": "company",
    "street-address": "address",
    "address-line1": "address",
    "address-line2": "address2",
    "address-level2": "city",
    "address-level1": "state",
    "postal-code": "postcode",
    "country": "country",
    "country-name": "country",
    "tel": "phone",
    "tel-national": "phone",
    "bday": "birthday",
}
_BY_TYPE = {"email": "email", "password": "password", "search": "search"}
# The first that fits wins, so "email address" comes before "address".
_BY_WORDS = {
    "coupon": Words(
        r"coupon|voucher|promo\w*|discount|gift ?(?:card|certificate|code)|gutschein\w*|rabatt\w*",
        "cupon|descuento|reduction",
    ),
    "card": Words(
        r"(?:card|cc) ?(?:number|num|no|holder|expiry|exp|type)|name on card|cv[vc]2?|ccv|csc",
        r"security code|expir\w+|mm yy|iban|karten\w+|prufnummer|(?:de|la) (?:carte|tarjeta)",
        "cryptogramme|caducidad",
    ),
    "search": Words(r"search\w*|keywords?|such\w+|recherche\w*|busca\w*|^q$"),
    "newsletter": Words(r"newsletter|subscribe|marketing"),
    "quantity": Words(r"quantity|qty|menge|anzahl|quantite|qte|cantidad|quantita|aantal"),
    "email": Words(r"e ?mail\w*|mail|courriel|correo"),
    "password": Words(r"password|passwort|kennwort|mot de passe|contrasena"),
    "username": Words(r"user ?name|benutzername|identifiant|usuario"),
    "company": Words(r"company|organi[sz]ation|business|firma|societe|entreprise|empresa"),
    "tax_id": Words("dni|nif|nie|cif"),
    "other": Words(r"vat|tax|ust\w*|tva|fax|middle|alias|comments?|notes?|instructions|message"),
    "birthday": Words(r"birth\w*|dob|geburt\w+|naissance|nacimiento"),
    "phone": Words(r"(?:tele)?phone|tel|telefon\w*|mobile?|handy\w*|portable|movil|cell"),
    "postcode": Words(r"zip\w*|post ?code|postal(?: ?code)?|plz|postleitzahl|cp|cap"),
    "country": Words("country|land|pays|pais|paese"),
    "city": Words(
        r"city|town|suburb|locality|\w*stadt|(?:wohn)?ort|ville|commune",
        "ciudad|localidad|poblacion|municipio|citta|plaats",
    ),
    "state": Words("state|province|county|region|zone|bundesland|kanton|departement|provincia"),
    "address2": Words(
        r"(?:address|addr|line|street|adresse|direccion) ?[23]|(?:second|third) line",
        r"^(?:apartment|apt|suite|flat|unit|piso)|\w*zusatz|complement",
    ),
    "street": Words(r"street(?! (?:number|no)$)|strasse|rue|calle|indirizzo|straat"),
    "house_number": Words(
        r"(?:house|street|building) ?(?:number|no|nr)|hausn\w+|^(?:nr|numero|no)$|huisnummer"
    ),
    "address": Words(r"address\w*|addr|line 1|\w*adresse|anschrift|direccion|domicilio|adres"),
    "full_name": Words(
        "full ?name|first and last|vor und nachname|nombre (?:completo|y apellidos?)",
        "nom complet|nom et prenom|prenom et nom",
    ),
    "first_name": Words("first ?name|given ?name|forename|fname|vorname|prenom|voornaam"),
    "last_name": Words(
        "last ?name|surname|family ?name|lname|nachname|familienname|nom de famille",
        "apellidos?|cognome|achternaam",
    ),
    "salutation": Words("salutation|title|anrede|civilite|titre|tratamiento|gender"),
    "name": Words("name|nom|nombre|nome|naam|recipient"),
}
# These differ from their namesakes only in how early they are tried.
_SAME_AS = {"street": "address", "full_name": "name"}
_HOUSE_NUMBER_AT_AN_END = re.compile(r"^(\d+\w?),? +(.+)$|^(.+?),? +(\d+\w?)$")


def kind_of(field: Control) -> str:
    """A key of the tables above, or nothing."""
    if field.role in ("radio", "checkbox") or not field.is_field:
        return ""
    token = next(iter(field.autocomplete.split()[-1:]), "")
    if token.startswith("cc-"):
        return "card"
    by_words = kind_in(field.words) or kind_in(spoken(field.placeholder))
    # Shops misuse autocomplete to switch it off, and give a house number the second line's.
    if by_words in ("coupon", "newsletter", "house_number") or token == "new-password":
        token = ""
    last_part = re.split(r"[\[.]", field.key.rstrip("]"))[-1]
    return (
        _BY_AUTOCOMPLETE.get(token)
        or _BY_TYPE.get(field.type)
        or by_words
        or kind_in(spoken(last_part, is_code=True))
        or kind_in(spoken(field.marks.partition(" ")[0], is_code=True))
        or ("phone" if field.type == "tel" else "")
    )


@lru_cache(maxsize=2048)
def kind_in(words: str) -> str:
    kind = next((kind for kind, said in _BY_WORDS.items() if said(words)), "")
    return _SAME_AS.get(kind, kind)


def street_and_number(address: str) -> tuple[str, str]:
    found = _HOUSE_NUMBER_AT_AN_END.match(address.strip())
    return (found[2] or found[3], found[1] or found[4]) if found else (address, "1")
