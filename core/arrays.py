"""Names for the array types that cross module boundaries."""

from typing import Any

from numpy.typing import NDArray

# The names say what an array holds. NumPy's promotion rules defeat stricter checking.
Pixels = NDArray[Any]  # uint8: (height, width) grey or (height, width, 3) RGB, or a stack of them
Floats = NDArray[Any]
Ints = NDArray[Any]
Mask = NDArray[Any]
Texts = NDArray[Any]
