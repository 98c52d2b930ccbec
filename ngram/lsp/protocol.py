"""Answer a request that comes at the wrong time, or with bad parameters, with its error.

pygls serves a request before `initialize`, and leaves the others without an answer.
"""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol

_CODES = types.ErrorCodes


class StrictProtocol(LanguageServerProtocol):
    """Follows the protocol's rules for a server's life cycle."""

    _is_initialized = False

    def structure_message(self, data: dict[str, Any]) -> Any:
        """Turn a JSON object into a message, or into None if it has been refused or dropped."""
        if "jsonrpc" not in data or "method" not in data:
            return super().structure_message(data)
        method = data["method"]
        if refusal := self._refusal(method):
            return self._refuse(data, *refusal)
        if self.get_message_type(method) is None:
            data.setdefault("params", None)  # or pygls would not say that the method is unknown
        try:
            message = super().structure_message(data)
        except JsonRpcException:
            if "id" not in data:
                raise
            return self._refuse(data, _CODES.InvalidParams, f"the parameters do not fit {method}")
        self._is_initialized |= method == types.INITIALIZE
        return message

    def handle_message(self, message: Any) -> None:
        if message is not None:
            super().handle_message(message)

    def _refusal(self, method: str) -> tuple[types.ErrorCodes, str] | None:
        if method == types.EXIT:
            return None
        if self._shutdown:
            return _CODES.InvalidRequest, "the server has been shut down"
        if method == types.INITIALIZE and self._is_initialized:
            return _CODES.InvalidRequest, "the server is already initialized"
        if method != types.INITIALIZE and not self._is_initialized:
            return _CODES.ServerNotInitialized, "send initialize first"
        return None

    def _refuse(self, data: dict[str, Any], code: types.ErrorCodes, reason: str) -> None:
        """Send a request its error. A notification has no answer, so it is only dropped."""
        if "id" in data:
            self._send_response(data["id"], error=types.ResponseError(code, reason))
