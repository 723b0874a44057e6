"""Which failures cost one reply, and which stop the job."""

from store.errors import TracesiftError


class HostedError(TracesiftError):
    """No further request can succeed, so the job stops. What was paid for is saved."""


class SpendCapError(HostedError):
    """The next request could cost more than the cap leaves."""


class RequestError(Exception):
    """One attempt failed. `status` is None where no HTTP response came."""

    def __init__(
        self, status: int | None, message: str, retry_after: str | None = None, timed_out: bool = False
    ) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after
        self.timed_out = timed_out

    @staticmethod
    def without_response(error: Exception) -> "RequestError":
        """From an SDK's connection error. Only a request that was sent in full counts as timed out."""
        import httpx2

        cause = error.__cause__ or error
        return RequestError(None, str(cause) or str(error), timed_out=isinstance(cause, httpx2.ReadTimeout))
