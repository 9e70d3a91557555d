"""Prints the polynomials of src/kernels/arctangent.c and src/kernels/activation.c.

Needs mpmath: python tools/fit_series.py

Coefficients are listed from the lowest power.
"""

from collections.abc import Callable, Iterable
from struct import pack, unpack

from mpmath import atan, chebyfit, cos, erf, exp, matrix, mp, mpf, ncdf, ones, pi, qr_solve, sqrt

mp.dps = 60
TAIL_CENTER = 4
NODES = 40
Function = Callable[[mpf], mpf]


def show(name: str, coefficients: Iterable[mpf], error: mpf) -> None:
    values = [float(coefficient) for coefficient in coefficients]
    if name.endswith("f32"):
        texts = [f"{unpack('f', pack('f', value))[0]:#.9g}F" for value in values]
    else:
        texts = [repr(value) for value in values]
    print(f"{name}[] = {{{', '.join(texts)}}};  // within {float(error):.1e}")


def fit(name: str, function: Function, low: float, high: float, count: int) -> None:
    """Interpolates at Chebyshev nodes, which comes within a bit of the best fit."""
    coefficients, error = chebyfit(function, [low, high], count, error=True)
    show(name, reversed(coefficients), error)


def fit_relative(name: str, function: Function, high: float, count: int) -> None:
    """Least squares of the relative error on [0, high], for a function that grows a lot."""
    nodes = [high * (1 - cos(pi * (i + 0.5) / NODES)) / 2 for i in range(NODES)]
    terms = matrix([[x**power / function(x) for power in range(count)] for x in nodes])
    coefficients, _ = qr_solve(terms, ones(NODES, 1))
    show(name, coefficients, max(abs(ratio - 1) for ratio in terms * coefficients))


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
    fit_relative("tail_root_series_f32", lambda x: ncdf(-x) ** (mpf(-1) / 8), 4, 11)
