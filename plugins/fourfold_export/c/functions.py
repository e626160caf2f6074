"""The functions that a C file brings with it. In single precision, its size and results then depend on no library."""

from typing import NamedTuple


class Function(NamedTuple):
    """In the `code`, {p} is the prefix of every symbol. It `calls` some of those that come before it."""

    code: str
    calls: tuple[str, ...] = ()


_SQUARE = "static {real} {p}square({real} x) {{ return x * x; }}"

_SQRT = """\
static float {p}sqrt(float x)
{{
#if defined(__GNUC__) && defined(__arm__) && defined(__ARM_FP)
    __asm__("vsqrt.f32 %0, %0" : "+t"(x)); /* sqrtf would bring errno with it. */
    return x;
#else
    return sqrtf(x);
#endif
}}"""

_EXP = """\
/* x = n ln 2 + r, and exp r is a short series. */
static float {p}exp(float x)
{{
    union {{ float real; uint32_t bits; }} power;
    float n, r;

    if (!(x > -87.0f)) return x < 0.0f ? 0.0f : x;
    if (x > 88.0f) x = 88.0f;
    power.bits = (uint32_t) (x * 1.442695f + 127.5f);
    n = (float) power.bits - 127.0f;
    power.bits <<= 23;
    r = x - n * 0.6875f - n * 0.0056471806f;
    return power.real
        * (1.0f + r * (1.0f + r * (0.5f + r * (0.16666667f + r * (0.041666668f + r * (1 / 120.0f + r / 720.0f))))));
}}"""

_LOG = """\
/* x = m 2^n with m near 1, and ln m = 2 atanh s is a short series. */
static float {p}log(float x)
{{
    union {{ float real; uint32_t bits; }} m;
    uint32_t biased;
    float s, t;

    if (!(x > 0.0f)) return x == 0.0f ? -INFINITY : NAN;
    m.real = x;
    biased = (m.bits + 0x4afb0dUL) >> 23;
    m.bits += 0x3f800000UL - (biased << 23);
    s = (m.real - 1.0f) / (m.real + 1.0f);
    t = s * s;
    return ((float) biased - 127.0f) * 0.6931472f + s * (2.0f + t * (0.6666667f + t * (0.4f + t * 0.2857143f)));
}}"""

_TANH = "static float {p}tanh(float x) {{ return 1.0f - 2.0f / ({p}exp(2.0f * x) + 1.0f); }}"

_ASINH = """\
static float {p}asinh(float x)
{{
    float size = fabsf(x);

    size = {p}log(size + (size < 1e9f ? {p}sqrt(size * size + 1.0f) : size));
    return x < 0.0f ? -size : size;
}}"""

_POW = """\
static float {p}pow(float x, float y)
{{
    float size = y == 0.0f ? 1.0f : {p}exp(y * {p}log(fabsf(x)));

    return x < 0.0f && (long) y % 2 ? -size : size;
}}"""

FUNCTIONS = {
    "square": Function(_SQUARE),
    "sqrt": Function(_SQRT),
    "exp": Function(_EXP),
    "log": Function(_LOG),
    "tanh": Function(_TANH, ("exp",)),
    "asinh": Function(_ASINH, ("log", "sqrt")),
    "pow": Function(_POW, ("exp", "log")),
}
