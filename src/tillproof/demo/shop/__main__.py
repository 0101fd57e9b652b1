import os

from .careful import CarefulCheckout
from .careless import CarelessCheckout
from .database import Database
from .paypal import PayPal
from .storefront import Storefront
from .web import serve

env = os.environ
database = Database(env["DATABASE"])
paypal = PayPal(env["PAYPAL_CLIENT_ID"], env["PAYPAL_SECRET"], env["BASE_URL"])
checkout = (CarefulCheckout if env["CHECKOUT"] == "careful" else CarelessCheckout)(database, paypal)
serve(int(env["PORT"]), Storefront(database, checkout).answer)
