/* The one definition of each elementwise primitive, fr_<name>_<type>, and of each cast, fr_<from>_to_<to>.
 *
 * The text keeps to what C, CUDA and OpenCL share; dialect.h and complex_libm.inc hold the rest. Its
 * conditions only choose between values, so compilers vectorise it. It must be compiled without contraction.
 *
 * The float primitives in split.def come in three parts: fr_<name>_easy_<type> vectorises, and has the bits
 * of the full function unless fr_<name>_is_hard_<type>. */
#ifndef FR_KERNEL_SCALAR_SCALAR_H
#define FR_KERNEL_SCALAR_SCALAR_H

#include "kernel/scalar/coefficients.h"
#include "kernel/scalar/dialect.h"
#include "kernel/scalar/template.h"

typedef struct {
    fr_f32 re, im;
} fr_c64;

typedef struct {
    fr_f64 re, im;
} fr_c128;

#define FR_T b8
#include "kernel/scalar/boolean.inc"
#undef FR_T

#define FR_T f32
#include "kernel/scalar/float.inc"
#undef FR_T
#define FR_T f64
#include "kernel/scalar/float.inc"
#undef FR_T

#define FR_T i8
#include "kernel/scalar/integer.inc"
#undef FR_T
#define FR_T u8
#include "kernel/scalar/integer.inc"
#undef FR_T
#define FR_T i16
#include "kernel/scalar/integer.inc"
#undef FR_T
#define FR_T u16
#include "kernel/scalar/integer.inc"
#undef FR_T
#define FR_T i32
#include "kernel/scalar/integer.inc"
#undef FR_T
#define FR_T u32
#include "kernel/scalar/integer.inc"
#undef FR_T
#define FR_T i64
#include "kernel/scalar/integer.inc"
#undef FR_T
#define FR_T u64
#include "kernel/scalar/integer.inc"
#undef FR_T

#define FR_T c64
#include "kernel/scalar/complex.inc"
#undef FR_T
#define FR_T c128
#include "kernel/scalar/complex.inc"
#undef FR_T

#endif
