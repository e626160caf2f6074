"""A fitted estimator as bytes, through skops, which loads only the types that it is told to trust."""

from importlib import import_module
from types import ModuleType

from fourfold import FourfoldError, listing

_SCORING = ("sklearn.feature_selection._", "sklearn.metrics._classification", "sklearn.metrics._ranking")
_trusted: set[str] = set()


def trust(*classes: type) -> None:
    """Let model files hold these classes from outside scikit-learn. Call it before saving, and before loading."""
    _trusted.update(f"{cls.__module__}.{cls.__name__}" for cls in classes)


def packed(estimator: object) -> bytes:
    content: bytes = _skops().dumps(estimator)
    _vetted(content)  # A file that could not be opened again is not written.
    return content


def unpacked(content: bytes) -> object:
    return _skops().loads(content, trusted=_vetted(content))


def _vetted(content: bytes) -> list[str]:
    names: list[str] = _skops().get_untrusted_types(data=content)
    if strangers := [name for name in names if name not in _trusted and not _is_scikit_learns(name)]:
        raise FourfoldError(
            f"The classifier holds {listing(strangers)}, which is not one of scikit-learn's classes. "
            "If you trust it, pass it to fourfold_sklearn.trust before saving and before loading."
        )
    return names


def _is_scikit_learns(name: str) -> bool:
    """Whether it is a class or a scoring function that scikit-learn defines, and does not merely import."""
    module, _, attribute = name.rpartition(".")
    if not module.startswith("sklearn.") or "test" in module or "externals" in module:
        return False
    found = getattr(import_module(module), attribute, None)
    return (isinstance(found, type) or module.startswith(_SCORING)) and getattr(found, "__module__", None) == module


def _skops() -> ModuleType:
    try:
        return import_module("skops.io")
    except ImportError:
        raise FourfoldError("Saving or loading a scikit-learn classifier needs skops: pip install skops") from None
