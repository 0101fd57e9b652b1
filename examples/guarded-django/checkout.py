import os

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import path
from django.utils.deprecation import MiddlewareMixin
from django.views.decorators.csrf import csrf_exempt

from tillproof.guard import Guard, GuardError, Item, PayPal

guard = Guard(os.environ["DATABASE"], PayPal.from_environment(), currency="EUR")


def buy(request: HttpRequest) -> HttpResponse:
    email, count = request.POST.get("email", ""), request.POST.get("count", "")
    kettles = Item("kettle", "Cast-iron kettle", "310.00", int(count) if count.isdecimal() else 0)
    quote = guard.quote(email, [kettles])
    guard.approve(quote.id, quote.fingerprint, by=email)  # The buyer has pressed "Buy".
    home = request.build_absolute_uri("/")
    return HttpResponseRedirect(guard.checkout(quote.id, f"{home}return", home).approval_url)


def come_back(request: HttpRequest) -> HttpResponse:
    purchase = guard.pay(request.GET.get("token", ""))
    if purchase.state == "declined" and purchase.approval_url:
        return HttpResponseRedirect(purchase.approval_url)
    return HttpResponse(f"Order {purchase.id} is {purchase.state}. {purchase.reason}", "text/plain")


@csrf_exempt
def webhook(request: HttpRequest) -> HttpResponse:
    guard.receive(request.headers, request.body)
    return HttpResponse()


class Refusals(MiddlewareMixin):  # List it in MIDDLEWARE.
    def process_exception(self, _: HttpRequest, e: Exception) -> HttpResponse | None:
        return (
            HttpResponse(e.message, "text/plain", e.status) if isinstance(e, GuardError) else None
        )


urlpatterns = [path("buy", buy), path("return", come_back), path("hooks/paypal", webhook)]
