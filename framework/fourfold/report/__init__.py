"""Every sentence, table and plot of a result that a person reads. Its modules are imported when first used."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
