"""The part of the compiler that needs Numba's type inference. A cached machine never loads it."""
