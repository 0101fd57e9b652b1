"""What shops call things, in English, German, French and Spanish, and often Italian and Dutch.

Each pattern is matched against whole words of `spoken` text: lower case, with no accent or mark.
"""

import re
import unicodedata
from functools import cached_property, lru_cache

_WORD_BREAKS = re.compile(r"(?<=[a-z])(?=[A-Z0-9])")


@lru_cache(maxsize=4096)
def spoken(text: str, *, is_code: bool = False) -> str:
    text = _WORD_BREAKS.sub(" ", text) if is_code else text
    bare = re.sub("[\u0300-\u036f\u00ad]", "", unicodedata.normalize("NFKD", text.casefold()))
    return " ".join(re.findall(r"[^\W_]+", bare))


class Words:
    def __init__(self, *alternatives: str) -> None:
        self._source = "|".join(alternatives)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(rf"\b(?:{self._source})\b")

    def __call__(self, *texts: str) -> bool:
        return any(self._pattern.search(text) for text in texts)


_BASKET = (
    r"cart|basket|bag|trolley|\w*korb|einkaufswagen|panier|carrito|carro|cesta|carrello|winkel\w+"
)
_THE = r"(?:(?:your|my|the|this|la|le|ma|mon|votre|el|mi|tu|su|l|il) )?"

BASKET = Words(_BASKET, "minicart|shoppingcart")
ADD = Words(
    rf"(?:add|put|ajouter|anadir|agregar|aggiungi)(?: \w+){{0,8}} (?:{_BASKET}|order)",
    r"^(?:ab )?in (?:den |die |de |het )?(?:\w*korb|einkaufswagen|tasche|winkel\w+)",
    rf"(?:{_BASKET}) (?:hinzufugen|legen)",
    r"^(?:add|ajouter|j achete|anadir|agregar|hinzufugen|aggiungi|toevoegen)$",
)
ADD_MARK = Words(rf"add ?(?:to|2)? ?(?:{_BASKET})|(?:{_BASKET}) add|in cart|(?:btn|button) cart")
BUY = Words("buy|kaufen|acheter|comprar|acquista|kopen|get tickets?")
CHECKOUT = Words(
    "check ?out|kasse|caisse|caja|cassa|afrekenen",
    rf"(?:tramitar|procesar|iniciar) {_THE}(?:pedido|compra)|passer a la commande",
)
# These lead to the checkout on one shop's basket, and place the order on another's last page.
ORDER_OR_CHECKOUT = Words(
    r"commander|bestellen|pagar|^order$|ordina",
    rf"(?:valider|passer|finaliser) {_THE}(?:commande|panier)",
    rf"(?:finalizar|realizar|hacer) {_THE}(?:compra|pedido)|bestellung abschliessen",
)
ORDER = Words(
    rf"(?:place|submit|confirm|complete|send|finish|finali[sz]e|make|process|authori[sz]e) {_THE}"
    r"(?:binding |secure )?(?:order|purchase|payment|booking|reservation|checkout|donation)",
    r"pay|purchase|(?:order|book|donate) now|obligation|charge|(?:and|confirm) (?:order|buy)",
    r"(?:zahlungs|kosten)pflichtig\w*|verbindlich\w*|(?:be)?zahlen|jetzt (?:bestellen|buchen)",
    r"(?:bestellung|kauf|zahlung) (?:abschicken|absenden|aufgeben|bestatigen|senden|ausfuhren)",
    rf"payer|je paie|regler|(?:confirmer|terminer|envoyer) {_THE}(?:commande|achat|paiement)",
    rf"(?:confirmar|completar|enviar) {_THE}(?:pedido|compra|pago)|pagar (?:ahora|con|\d+)",
    rf"(?:valider|realizar|efectuar) {_THE}(?:paiement|pago)|obligacion de pago|y pagar",
    r"paga|conferma ordine|invia ordine|effettua ordine|betalen|bestelling plaatsen",
    r"kupuje|zamawiam|zapłac|objednat|zaplatit|betala?|slutfor kop|finalizar encomenda|maksa",
)
ORDER_MARK = Words(
    r"(?:place|submit|confirm|complete|save) ?order|order (?:submit|confirm)|pay now"
)
ONWARD = Words(
    "continue|next|proceed|save|submit|confirm|go on|done|finish",
    "weiter|fortfahren|fortsetzen|speichern|ubernehmen|bestatigen|nachster",
    "continuer|suivante?|poursuivre|valider|enregistrer|confirmer|terminer",
    "continuar|siguiente|seguir|guardar|confirmar|proceder|finalizar",
    "continua|avanti|prosegui|verder|volgende|doorgaan",
)
ONWARD_MARK = Words("continue|next|proceed")
_STEP = (
    r"payment|billing|shipping|delivery|review|summary|address|details|information|zahlung\w*"
    r"|bezahlung|versand\w*|liefer\w+|\w*ubersicht|adresse|paiement|livraison|pago|envio|entrega"
)
NEXT_STEP = Words(rf"(?:to|zur|zum|zu den|vers|au|a la|al|a|con el|next|choose) {_THE}(?:{_STEP})")
EARLY_STEP = Words(
    rf"(?:to|zur|zum|vers|a la|al) {_THE}(?:shipping|delivery|address|versand\w*|livraison|envio)"
)
# On an address form these only send the address. Anywhere else they may well end the checkout.
FINAL = Words(
    "confirm|finish|done|submit|send|complete|bestatigen|absenden|abschicken|abschliessen|fertig",
    "valider|confirmer|terminer|envoyer|confirmar|finalizar|terminar|enviar",
)
PAID_LATER = Words(
    r"you (?:will )?pay|pay (?:on|at|the courier|later)|cash on|(?:an|by) invoice|nachnahme",
    "auf rechnung|a la livraison|contra ?reembolso",
)
THIS_ADDRESS = Words(
    "this address|deliver here|ship here|diese adresse|cette adresse|esta direccion"
)
SKIP = Words("no thanks?|no thank you|skip|not now|nein danke|non merci|no gracias|maybe later")
ASIDE = Words(
    "back|return(?: to)?|previous|cancel|edit|change|shopping(?! (?:cart|basket|bag))|browsing",
    "wish ?list|compare|favou?rites?|later|apply|coupon|voucher|discount|promo|redeem|gift",
    "search|subscribe|newsletter|forgot\\w*|help|estimate|quote|log ?out|sign out|log off|reviews",
    "zuruck|andern|abbrechen|einkauf(?:en)?|shoppen|merk\\w+|wunsch\\w+|gutschein\\w*|einlosen",
    "suchen?|vergessen|abmelden|abonnieren|retour|modifier|annuler|achats|souhaits?|favoris",
    "appliquer|rechercher|oublie|deconnexion|abonner|volver|atras|editar|cancelar|comprando",
    "deseos|favoritos|aplicar|cupon|buscar|olvid\\w+|suscrib\\w+",
)
GUEST = Words(
    r"guest|gast\w*|invite|invitado|ospite|anonym\w*|no account",
    r"without (?:\w+ ){0,2}(?:account|regist\w+|signing|logging)|(?:do not|don t) create",
    r"ohne (?:\w*konto|registrierung|anmeldung)|kein \w*konto",
    r"sans (?:\w+ ){0,2}(?:compte|inscription)|sin (?:\w+ ){0,2}(?:cuenta|registr\w+)",
)
ABOUT_THE_BUYER = Words(
    r"mrs?|ms|m|mme|herr|frau|sra?|male|female|gender|salutation|title|anrede|civilite|private?\w*",
    r"business|company|firma|gewerb\w+|particuli?[ae]r|empresa|address|adresse|same|account|guest",
)
LOG_IN = Words(
    "log ?in|sign ?in|log on|anmelden|einloggen|connexion|connecter|identifier",
    "iniciar sesion|acceder|entrar|identificarse|accedi|inloggen",
)
SIGN_UP = Words(
    r"regist\w+|sign ?up|create (?:\w+ ){0,2}account|new customer|neukunde|neuer kunde",
    r"\w*konto (?:erstellen|anlegen|eroffnen)|creer (?:\w+ )?compte|inscri\w+|nouveau client",
    r"crear (?:\w+ )?cuenta|nuevo cliente",
)
REMOVE = Words(
    rf"remove|delete|trash|(?:empty|clear) {_THE}(?:{_BASKET})|entfernen|loschen|leeren",
    "supprimer|retirer|vider|eliminar|quitar|borrar|vaciar|rimuovi|verwijder\\w*",
)
UPDATE = Words("update|refresh|recalculate|aktualisieren|mettre a jour|actualiser|actualizar")
ACCEPT = Words(
    "accept\\w*|agree|allow|got it|understand|understood|ok|okay|yes|enter|i am|akzeptieren",
    "zustimmen|annehmen|erlauben|zulassen|einverstanden|verstanden|ja|autoriser|d accord",
    "compris|oui|acept\\w+|permitir|entendido|de acuerdo|si|accett\\w+|akkoord",
)
CLOSE = Words(
    "close|dismiss|reject|decline|deny|necessary|essential|schliessen|ablehnen|notwendige\\w*",
    "fermer|refuser|cerrar|rechazar|chiudi|sluiten|^x$|continue shopping|stay",
)
COOKIES = Words(r"cookies?|consent\w*|gdpr|einwilligung|tracking|privacy|datenschutz\w*")
TERMS = Words(
    r"terms|conditions|agree|accept|privacy|agb|\w*bedingungen|datenschutz\w*|akzeptiere|widerruf\w*",
    "cgv|accepte|confidentialite|terminos|condiciones|acepto|privacidad|tos",
)
NEWSLETTER = Words("newsletter|subscribe|marketing|offers")
REVIEW = Words(
    r"review|preview|confirm\w*|check your|(?:last|final) step|almost|nearly|place (?:your )?order",
    r"(?:uber)?prufen|bestatig\w+|bestellubersicht|verifi\w+|revis\w+|ultimo paso|derniere etape",
)
BINDING = Words(
    r"by (?:clicking|pressing|placing|continuing)(?: \w+){0,12} (?:order|purchase|charged?|pay)",
    rf"(?:will|(?:click|press|continue)(?: \w+){{0,3}} to) (?:place|complete|confirm) {_THE}order",
    r"places (?:your|the) order|binding|verbindlich\w*|obligation de paiement",
)
PLACED = Words(
    r"thanks?(?: you)? for (?:your|the) (?:order|purchase)",
    r"^(?:thanks? (?:you )?)?(?:your )?order (?:\w+ )?(?:has been |was |is )?"
    r"(?:placed|received|confirmed|completed|processed)(?! (?:before|by|after|within|once|when))",
    r"dank fur (?:ihre|deine)n? (?:bestellung|einkauf)|merci (?:pour|de) votre (?:commande|achat)",
    r"commande (?:est )?confirmee|gracias por (?:su|tu) (?:pedido|compra)|pedido recibido",
)
_NO_STOCK = (
    r"sold ?out|out of stock|(?:not|no longer) in stock|no stock|ausverkauft|vergriffen"
    r"|nicht (?:mehr )?(?:vorratig|auf lager)|epuisee?|rupture|agotad[oa]|sin (?:stock|existencias)"
    r"|esaurito|uitverkocht"
)
OUT_OF_STOCK = Words(_NO_STOCK)
# The rest is also said of a collection point, or of a way to ship.
SOLD_OUT = Words(
    _NO_STOCK,
    "unavailable|(?:not|no longer) available|nicht (?:mehr )?(?:verfugbar|lieferbar)",
    "indisponible|no disponible",
)
EMPTY_BASKET = Words(
    rf"(?:{_BASKET})(?: \w+){{0,3}} (?:empty|leer|vide|vaci[oa]|vuoto|leeg)",
    rf"(?:no|keine|aucun|plus d|no hay) (?:items?|products?|artikel|articles?|productos|articulos)"
    rf"(?: \w+){{0,3}} (?:{_BASKET})",
)
DELIVERY = Words(
    r"shipping|delivery|ship|courier|pick ?up|carrier|flat rate|versand\w*|liefer\w+|abholung",
    "livraison|expedition|transporteur|envio|entrega|spedizione|verzend\\w+",
)
PAYMENT = Words(
    r"payments?|paymentmethod|pay|zahl(?:ung\w*|art\w*|weise)|bezahl\w+|paiement|reglement",
    r"pagos?|pagamento|betaal\w+|betaling",
)
WALLETS = Words(r"pay ?pal|apple ?pay|google ?pay|g pay|amazon ?pay|shop ?pay|klarna|venmo|stripe")
WAYS_TO_PAY = Words(
    r"(?:credit|debit|by) card|^card$|visa|mastercard|bank transfer|wire transfer|cash on delivery",
    r"money order|by invoice|prepay\w*|cheque|sepa|ideal|sofort|bancontact|blik|bizum|twint",
    "kreditkarte|vorkasse",
    r"uberweisung|lastschrift|nachnahme|auf rechnung|carte bancaire|virement|tarjeta",
    "transferencia|contra ?reembolso|bonifico",
)
CATALOGUE = Words(
    r"shop|store|products?|catalog\w*|collections?|categor\w+|all|new|sale|tickets?|items?",
    r"produkte?|sortiment|kategorie\w*|artikel|boutique|produits?|tienda|productos?|prodotti",
)
NOT_FOR_SALE = Words(
    r"account|contact|about|blog|news|faq|legal|imprint|admin|dashboard|currency|language|sort\w*",
    "konto|kontakt|impressum|compte|mentions|cuenta|contacto|aviso",
)
VARIANT_MARK = Words(r"swatch\w*|variants?|variations?|options?|sizes?|colou?rs?|attributes?")
UNCHOSEN = Words(r"select|choose|please|pick|\w*wahlen|bitte|choisi\w+|selecci\w+|elig\w+|elegir")
