"""Names for the array types that cross module boundaries."""

from typing import Any

from numpy.typing import NDArray

# The names say what an array holds. NumPy's promotion rules defeat stricter checking.
type Pixels = NDArray[Any]  # uint8: (height, width) grey or (height, width, 3) RGB, or a stack
type Floats = NDArray[Any]
type Ints = NDArray[Any]
type Mask = NDArray[Any]
type Texts = NDArray[Any]
