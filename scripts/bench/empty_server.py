"""An empty starlette handler, run with the settings of `ngram serve`."""

import gc
import sys

from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from ngram.serve.running import listen, run


async def empty(_):
    return Response()


if __name__ == "__main__":
    gc.set_threshold(100_000)  # as the `ngram` command does
    app = Starlette(routes=[Route("/predict", empty, methods=["POST"])])
    run(app, listen("127.0.0.1", 0), lambda url: print(url, file=sys.stderr))
