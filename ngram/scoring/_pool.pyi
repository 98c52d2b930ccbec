from collections.abc import Callable

class Pool:
    def __init__(self, make: Callable[..., object], *arguments: object) -> None: ...
