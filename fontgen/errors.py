"""The one exception that users are meant to see."""


class ScenetextError(Exception):
    """Bad data or a failed run. The message gives the cause and the remedy."""


class UsageError(ScenetextError):
    """Options that are wrong, or that contradict each other."""
