"""The one exception that users are meant to see."""


class ScenetextError(Exception):
    """Bad data or a failed run. The message gives the cause and the remedy."""


class UsageError(ScenetextError):
    """Options that are wrong, or that contradict each other."""


def describe(error: OSError) -> str:
    """What the system refused, and for which file."""
    return f"{error.filename}: " * bool(error.filename) + (error.strerror or str(error))


def not_installed(package: str | None) -> ScenetextError:
    return ScenetextError(
        f"This needs {package}, which is not installed. An install for reading only leaves it "
        "out: install scenetext again, with its dependencies."
    )
