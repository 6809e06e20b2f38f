/* The words of the templates (*.inc), which are included once for each type with FR_T set to its suffix. */
#ifndef FR_KERNEL_SCALAR_TEMPLATE_H
#define FR_KERNEL_SCALAR_TEMPLATE_H

#define FR_JOIN_(a, b) a##b
#define FR_JOIN(a, b) FR_JOIN_(a, b)

#define FR_TYPE FR_JOIN(fr_, FR_T)
#define FR_FN(name) FR_JOIN(fr_##name##_, FR_T)
#define FR_CAST_FROM(source) FR_JOIN(fr_##source##_to_, FR_T)
#define FR_WIDTH ((int)(8 * sizeof(FR_TYPE)))

/* Integers. FR_WORD is unsigned and too wide to be promoted to int, so its arithmetic wraps. */
#define FR_IS_SIGNED ((FR_TYPE)(-1) < 1)
#define FR_WORD FR_FN(word)
#define FR_HIGHEST ((FR_TYPE)(~(fr_u64)0 >> (64 - FR_WIDTH + FR_IS_SIGNED)))
#define FR_LOWEST ((FR_TYPE)~FR_HIGHEST)
typedef fr_u32 fr_word_i8, fr_word_u8, fr_word_i16, fr_word_u16, fr_word_i32, fr_word_u32, fr_word_f32;
typedef fr_u64 fr_word_i64, fr_word_u64, fr_word_f64;

/* FR_PICK chooses by the precision of a float or complex type. */
#define FR_PICK(for_f32, for_f64) FR_JOIN(FR_PICK_, FR_T)(for_f32, for_f64)
#define FR_PICK_f32(for_f32, for_f64) for_f32
#define FR_PICK_f64(for_f32, for_f64) for_f64
#define FR_PICK_c64 FR_PICK_f32
#define FR_PICK_c128 FR_PICK_f64

/* Floats. Their bits are an FR_WORD. */
#define FR_CONSTANT(literal) FR_PICK(literal##f, literal)
#define FR_SIGNED_WORD FR_PICK(fr_i32, fr_i64)
#define FR_FRACTION_WIDTH FR_PICK(23, 52)
#define FR_EXPONENT_BIAS FR_PICK(127, 1023)
#define FR_SIGN_BIT ((FR_WORD)1 << (FR_WIDTH - 1))
#define FR_SMALLEST_NORMAL FR_PICK(0x1p-126f, 0x1p-1022)
#define FR_LARGEST FR_PICK(0x1.fffffep127f, 0x1.fffffffffffffp1023)
#define FR_ALL_WHOLE FR_PICK(0x1p23f, 0x1p52) /* from here on floats have no fraction */
#define FR_ROUNDER (1.5f * FR_ALL_WHOLE)      /* adding it rounds to a whole number, left in the low bits */
#define FR_NEGLIGIBLE 0x1p-60f                /* beside 1 */
#define FR_PI FR_CONSTANT(3.14159265358979324)
#define FR_TWO_OVER_PI FR_CONSTANT(0.63661977236758134)
#define FR_LN2 FR_CONSTANT(0.69314718055994531)
#define FR_LOG2_E FR_CONSTANT(1.44269504088896341)
#define FR_BITS FR_FN(to_bits)
#define FR_FROM_BITS FR_FN(from_bits)
#define FR_FMA FR_FN(fma)
#define FR_ABS FR_FN(abs)
#define FR_LENGTH(table) ((int)(sizeof(table) / sizeof((table)[0])))
#define FR_POLYNOMIAL(name, x) FR_FN(horner)(x, FR_FN(name##_terms), FR_LENGTH(FR_FN(name##_terms)))

/* Complex numbers. */
#define FR_PART FR_PICK(fr_f32, fr_f64)
#define FR_PART_FN(name) FR_PICK(fr_##name##_f32, fr_##name##_f64)

#endif
