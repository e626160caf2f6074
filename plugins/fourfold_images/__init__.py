"""The receptor for images."""

from fourfold import hookimpl
from fourfold_images.images import Images

__all__ = ["Images"]


@hookimpl
def fourfold_receptors() -> list[type]:
    return [Images]
