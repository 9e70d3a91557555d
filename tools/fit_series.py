"""Prints the polynomials of src/kernels/arctangent.c and src/kernels/activation.c.

Needs mpmath: python tools/fit_series.py

Each interpolates its function at Chebyshev nodes, which comes within a bit of the best fit.
Coefficients are listed from the lowest power.
"""

from collections.abc import Callable
from struct import pack, unpack

from mpmath import atan, chebyfit, erf, exp, mp, mpf, ncdf, sqrt

mp.dps = 60
TAIL_CENTER = 4


def fit(name: str, function: Callable[[mpf], mpf], low: float, high: float, count: int) -> None:
    coefficients, error = chebyfit(function, [low, high], count, error=True)
    values = [float(coefficient) for coefficient in reversed(coefficients)]
    if name.endswith("f32"):
        texts = [f"{unpack('f', pack('f', value))[0]:#.9g}F" for value in values]
    else:
        texts = [repr(value) for value in values]
    print(f"{name}[] = {{{', '.join(texts)}}};  // within {float(error):.1e}")


def atan_series(square: mpf) -> mpf:
    x = sqrt(square + mpf("1e-30"))
    return (atan(x) - x) / x**3


def erf_series(square: mpf) -> mpf:
    x = sqrt(square + mpf("1e-30"))
    return erf(x) / x - 1


def tail_series(u: mpf) -> mpf:
    x = TAIL_CENTER * (1 + u) / (1 - u)
    return ncdf(-x) * exp(x * x / 2) * (x + TAIL_CENTER)


def tail_end(x: float) -> float:
    return (x - TAIL_CENTER) / (x + TAIL_CENTER)


if __name__ == "__main__":
    fit("atan_series_f32", atan_series, 0, 1, 9)
    fit("atan_series_f64", atan_series, 0, 1, 21)
    fit("erf_series_f32", erf_series, 0, 1, 7)
    fit("erf_series_f64", erf_series, 0, 1, 12)
    fit("tail_series_f32", tail_series, -1, tail_end(15), 9)
    fit("tail_series_f64", tail_series, -1, tail_end(39), 23)
