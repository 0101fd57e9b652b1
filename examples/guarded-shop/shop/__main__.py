import os
from contextlib import nullcontext

import uvicorn
from starlette.applications import Starlette

from tillproof.guard import GuardError

from . import office, storefront
from .till import guard
from .web import refusal

app = Starlette(routes=storefront.ROUTES + office.ROUTES, exception_handlers={GuardError: refusal})
every_s = float(os.environ.get("SWEEP_EVERY_S", "60"))
with guard.sweeping(every_s) if every_s else nullcontext():
    uvicorn.run(app, port=int(os.environ.get("PORT", "8000")), log_level="warning")
