"""One form of a recognizer, and a small writer for each language. Its modules are imported when first used."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
