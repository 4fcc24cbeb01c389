"""The first step: turn files and frames, as people have them, into cases."""

# NumPy must load before Arrow. Under conda, pip's Arrow would bring in the system's C++ library, which may be
# too old for conda's own SQLite and Pango. NumPy brings in conda's.
import numpy  # noqa: F401
