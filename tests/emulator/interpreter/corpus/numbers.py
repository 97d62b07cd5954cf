"""Corpus: one scalar expression per column, on awkward values of every type."""

from numba import cuda

from ..generated import define
from .cases import COLUMNS, case

INTEGERS = {
    "widening": "i8 + i8; u8 * u8; u8 - 255; i32 * i32; u32 + u32; u32 - u32 * 2; i32 + u32;"
    "uint32(u32 * u32); int32(i32 + i32); u64 + u64; u64 * i64; u8 - uint8(200); -u32; -u8; ~u8;"
    "~u32; ~i32; +i8; abs(i8); abs(i32); True + True; (i8 > 0) * u8; ~(i8 > 0); -(i8 > 0)",
    "division": "i32 // small; i32 % small; i64 // 7; i64 % -7; u32 // small; u32 % uint32(10);"
    "u64 // uint64(3); u64 % u32; i8 // i8; divmod(i32, small)[0]; divmod(i32, small)[1];"
    "small ** 3; 2 ** (small & 7); small ** small; pow(i8, 2); i8 ** -1; int(i32 / 3)",
    "shifts": "i32 << 3; i32 >> 3; u32 << 31; u32 >> (u8 & 31); u64 >> 63; i64 >> 63;"
    "1 << (u8 & 63); u8 << 8; i8 >> 1; i32 & u32; i32 | 5; u64 ^ u32; u8 & i8;"
    "(i8 > 0) & (u8 > 99); (i8 > 0) ^ (u8 > 99); uint32(1) << uint32(u8 & 31)",
    "comparisons": "i32 < u32; i64 < u64; u64 == i64; u64 > -1; f32 > i32; f32 == 0.1; f16 < f32;"
    "c64 == c64; c64 != c128; -3 < small <= 5; small in (1, 3, 5); small not in range(2, 9, 3);"
    "(small, i8) < (3, 0); (small, 1) == (2, 1); not small; small and i8; small or i8;"
    "min(i32, u32); max(i8, u8, small); max((small, 2)); i8 if small > 0 else u8; bool(f32)",
    "casts": "int8(i32); uint8(i64); int16(u32); uint32(i8); uint64(i32); int32(u64); int(f32);"
    "int32(f64); np.int16(f32 * 9); uint32(abs(f32)); int(f16); round(f32); round(small / 2);"
    "int(u8); boolean(small); float32(f32).view(np.int32); float64(f64).view(np.int64)",
    "casts_out_of_range": "int32(f32 * 1e9); uint32(f32); uint32(f64 * 1e9); int64(f64 * 1e18);"
    "uint64(f64); uint16(f32); int8(f32 * float32(30)); int16(f64 * 9e3);"
    "uint16(f64 * 9e3); int32(math.sqrt(f32)); int64(math.sqrt(f32)); int32(math.sqrt(f64));"
    "uint32(math.sqrt(f64)); uint64(math.sqrt(f64)); int8(f64 * 1e9); int32(f16)",
    "bits": "cuda.popc(u32); cuda.popc(i64); cuda.popc(u8); cuda.popc(i32); cuda.clz(u32);"
    "cuda.clz(int32(small)); cuda.clz(u64); cuda.clz(u8); cuda.ffs(i32); cuda.ffs(u64);"
    "cuda.ffs(small); cuda.brev(u32); cuda.brev(u64); cuda.brev(i32); cuda.popc(i8);"
    "cuda.selp(small > 0, i32, int32(7)); cuda.laneid; cuda.warpsize; cuda.lanemask_lt()",
    "classification": "math.isnan(math.sqrt(f32)); math.isinf(f32 / small); math.isfinite(i32);"
    "math.frexp(f32)[1]; math.frexp(f64)[1]; cmath.isnan(c64); np.isnan(f32)",
}
EXACT_REALS = {
    "promotion": "f32 + f32; f32 / 3; f32 / float32(3); f32 * 0.1; f32 * i8; f32 * i32; f32 + u8;"
    "f32 / f64; i32 / small; u64 / 3; float(i64); float32(i64); float32(u64); float32(f64);"
    "float(f32) / float32(7); (f32 if small > 0 else 0) / float32(3); (u64 if small else i64);"
    "max(f32, 0) / float32(3); min(f32, float32(1)); max(math.sqrt(f32), float32(1))",
    "rounding": "math.floor(f32); math.ceil(f64); math.trunc(f32); math.floor(f32) / float32(3);"
    "math.fabs(f32); abs(f64); math.copysign(f32, -f32); math.sqrt(f32); math.sqrt(u8);"
    "math.fmod(f64, 3.0); math.modf(f32)[0]; math.ldexp(f32, small); math.frexp(f64)[0];"
    "math.remainder(f64, 3.0); f32 ** 2; f64 ** 3; cuda.fma(f32, f32, -f32); round(f64, 2);"
    "cuda.fma(f64, f64, -f64); f64 // 3; f32 // small",
    "halves": "f16 + f16; f16 * f16; f16 - float16(0.1); -f16; abs(f16); f16 + f32; f16 * 3;"
    "f16 + i8; float16(f32); float16(small); max(f16, float16(1)); float32(f16) / float32(3)",
}
CLOSE_REALS = {
    "functions": "math.sin(f32); math.cos(f64); math.tan(f32); math.exp(f32); math.log(f64);"
    "math.log2(f32); math.log10(u8); math.log1p(f32); math.expm1(f64); math.tanh(f32);"
    "math.atan2(f32, f32 + f32); math.hypot(f64, 3); math.erf(f32); math.erfc(f64 / 9);"
    "math.gamma(abs(f64)); math.lgamma(abs(f64)); math.asin(f64 / 20); math.acosh(f32);"
    "math.degrees(f32); math.pow(f64, 2.5); f32 ** small; f64 ** 0.5; cuda.cbrt(f32); f64 % 3",
    "numpy_functions": "np.sin(f32); np.arctan2(f64, f32); np.log(u8); np.maximum(f32, small);"
    "np.hypot(f32, f32); np.finfo(np.float32).eps; np.iinfo(np.int16).max; np.pi * math.e",
    "complex": "(c64 * c64).real; (c64 + f32).imag; (c128 / c64).real; abs(c64); (-c64).imag;"
    "c128.conjugate().imag; (c64 * 2j).real; complex(f32, f64).imag; complex64(f32).real;"
    "(c128 ** 2).imag; cmath.exp(c128 / 9).real; cmath.phase(c128); cmath.sqrt(c128).imag;"
    "cmath.polar(c128)[0]; cmath.rect(f64, 1.0).imag; (c64 - i8).real",
}
_SCALARS = "i8 u8 i32 u32 i64 u64 f16 f32 f64 c64 c128 small".split()


def _register(groups, output, tolerance=0.0):
    for name, listed in groups.items():
        expressions = [expression.strip() for expression in listed.split(";")]
        assert len(expressions) <= COLUMNS
        lines = [f"{scalar} = given.{scalar}[t]" for scalar in _SCALARS if scalar in listed]
        lines += [f"{output}[t, {n}] = {text}" for n, text in enumerate(expressions)]
        source = "\n    ".join(["def kernel(given, ints, reals):", "t = cuda.grid(1)", *lines])
        case(name=name, tolerance=tolerance)(cuda.jit(define(source)))


_register(INTEGERS, "ints")
_register(EXACT_REALS, "reals")
_register(CLOSE_REALS, "reals", tolerance=1e-5)
