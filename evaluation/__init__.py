"""Topics, judgments and runs in; measures, comparisons and reports out.

The names in `__init__.pyi` load on first use, so that scoring a run imports no Whoosh or Numba.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
