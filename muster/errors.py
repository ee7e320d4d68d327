class MusterError(Exception):
    """Something the user can put right. Pages, commands and the API show the message as it is."""

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field
