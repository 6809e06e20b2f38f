/* Casts to FR_T from bool and the integers, by the expression FR_CONVERT(a) that the includer defines. */

FR_INLINE FR_TYPE FR_CAST_FROM(b8)(fr_b8 a) { return FR_CONVERT(a); }
FR_INLINE FR_TYPE FR_CAST_FROM(i8)(fr_i8 a) { return FR_CONVERT(a); }
FR_INLINE FR_TYPE FR_CAST_FROM(u8)(fr_u8 a) { return FR_CONVERT(a); }
FR_INLINE FR_TYPE FR_CAST_FROM(i16)(fr_i16 a) { return FR_CONVERT(a); }
FR_INLINE FR_TYPE FR_CAST_FROM(u16)(fr_u16 a) { return FR_CONVERT(a); }
FR_INLINE FR_TYPE FR_CAST_FROM(i32)(fr_i32 a) { return FR_CONVERT(a); }
FR_INLINE FR_TYPE FR_CAST_FROM(u32)(fr_u32 a) { return FR_CONVERT(a); }
FR_INLINE FR_TYPE FR_CAST_FROM(i64)(fr_i64 a) { return FR_CONVERT(a); }
FR_INLINE FR_TYPE FR_CAST_FROM(u64)(fr_u64 a) { return FR_CONVERT(a); }

#undef FR_CONVERT
