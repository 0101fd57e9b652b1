"""What an assistant gets to see of the desk."""

from tillproof.desk import proposing, store
from tillproof.desk.planning import PlanLine, parse_plan
from tillproof.desk.service import Desk
from tillproof.desk.stages import MEANINGS, UNPAID, Standing
from tillproof.mcp.purchases.answers import Found, Line, Offer, Proposal, Proposals

_MOST_LISTED = 20


class Counter:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def search(self, words: str, limit: int) -> Found:
        catalogue, available = self._desk.catalogue(), self._desk.available()
        offers = [
            Offer(
                **product.model_dump(include={"sku", "name", "unit", "description"}),
                price=str(product.price),
                available=available.get(product.sku),
            )
            for product in catalogue.search(words, limit)
        ]
        size = len(catalogue.products)
        return Found(currency=catalogue.currency, products=offers, catalogue_size=size)

    def propose(self, assistant: str, need: str, budget: str, plan: object) -> Proposal:
        return self._told(proposing.propose(self._desk, assistant, need, budget, parse_plan(plan)))

    def status(self, proposal_id: str | None) -> Proposals:
        if proposal_id:
            standings = [proposing.proposal(self._desk, proposal_id)]
        else:
            standings = self._desk.standings(lambda c: store.proposals(c, _MOST_LISTED))
        return Proposals(proposals=[self._told(standing) for standing in standings])

    def _told(self, standing: Standing) -> Proposal:
        request, quote = standing.request, standing.quote
        if quote:
            lines = [
                Line(sku=each.sku, quantity=each.quantity, name=each.name, price=str(each.price))
                for each in quote.items
            ]
        else:
            planned = request.plan.lines if request.plan else ()
            lines = [self._as_listed(each) for each in planned]
        return Proposal(
            id=request.id,
            state=str(standing.stage),
            meaning=MEANINGS[standing.stage],  # The guard's own reasons can name an order.
            backend=self._desk.backend,
            proposed_by=str(request.proposer),
            need=request.text,
            lines=lines,
            total=str(quote.amount) if quote else None,
            currency=request.budget.currency,
            expires_at=quote.expires_at.isoformat() if quote and standing.stage in UNPAID else None,
            approved_by=quote.approval.by if quote and quote.approval else None,
            capture_id=quote.capture.id if quote and quote.capture else None,
            refunded=str(quote.refunded) if quote and quote.refunded else None,
        )

    def _as_listed(self, line: PlanLine) -> Line:
        product = self._desk.catalogue().get(line.sku)
        if product is None or product.suspect:
            return Line(sku=line.sku, quantity=line.quantity)
        price = str(product.price)
        return Line(sku=line.sku, quantity=line.quantity, name=product.name, price=price)
