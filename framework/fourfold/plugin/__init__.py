"""What a part is, how parts are found and written, and what the core lends them."""

import lazy_loader

# `fourfold.capabilities` is looked up on this package, perhaps before anything has imported it.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["capabilities"])
