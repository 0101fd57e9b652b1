"""Starts and follows work, and takes questions."""

from fastapi import APIRouter, Request
from pydantic import ConfigDict, Field

from tillproof.core.answer import Answer
from tillproof.core.jobs import Batch, RegisteredShop
from tillproof.core.record import Record
from tillproof.jobs import board
from tillproof.web.site import Site
from tillproof.web.visitors import visitor_of


class _Wish(Record):
    model_config = ConfigDict(extra="forbid", defer_build=False)


class DemoWish(_Wish):
    access_code: str = Field(default="", description="For a visitor to a public dashboard.")


class ProofWish(DemoWish):
    shop: str = Field(description="A registered shop's name.")


class SearchWish(_Wish):
    shop: str = Field(description="A registered shop's name.")
    schedules: int = Field(default=1000, ge=1, le=1_000_000, description="Of all shards together.")
    shards: int = Field(default=1, ge=1, le=64)
    seed: int = Field(default=0, ge=0, lt=2**31)


class ScanWish(_Wish):
    url: str = Field(description="A public git repository.")


class Question(_Wish):
    question: str
    run: str | None = None


class Shops(Record):
    shops: tuple[RegisteredShop, ...]


class Batches(Record):
    batches: tuple[Batch, ...]


def add_routes(api: APIRouter, site: Site) -> None:
    actions, reading = site.actions, site.database.reading

    @api.get("/shops")
    def list_registered_shops() -> Shops:
        with reading() as session:
            return Shops(shops=tuple(board.shops(session)))

    @api.get("/batches")
    def list_latest_batches() -> Batches:
        with reading() as session:
            return Batches(batches=tuple(board.batches(session)))

    @api.get("/batches/{batch}")
    def read_batch(batch: str) -> Batch:
        with reading() as session:
            return board.batch(session, batch)

    @api.post("/batches/{batch}/cancel")
    def cancel_batch(request: Request, batch: str) -> Batch:
        actions.cancel(visitor_of(request), batch)
        return read_batch(batch)

    @api.post("/proofs", status_code=202)
    def start_proof(request: Request, wish: ProofWish) -> Batch:
        return read_batch(actions.prove(visitor_of(request), wish.shop, wish.access_code))

    @api.post("/demo", status_code=202)
    def start_demo(request: Request, wish: DemoWish | None = None) -> Batch:
        return read_batch(actions.demo(visitor_of(request), wish.access_code if wish else ""))

    @api.post("/searches", status_code=202)
    def start_search(request: Request, wish: SearchWish) -> Batch:
        return read_batch(actions.search(visitor_of(request), **dict(wish)))

    @api.post("/scans", status_code=202)
    def start_scan(request: Request, wish: ScanWish) -> Batch:
        return read_batch(actions.scan(visitor_of(request), wish.url))

    @api.post("/ask")
    def ask(request: Request, asked: Question) -> Answer:
        return actions.ask(visitor_of(request), asked.question, asked.run)
