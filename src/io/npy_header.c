#include "io/npy_header.h"

#include <string.h>

/* NumPy's code for each dtype, and the letters that some writers use instead. It has no bfloat16, which MLX
 * and ml_dtypes store as two opaque bytes. */
static const struct {
    const char *code, *letters;
} spellings[FR_DTYPE_COUNT] = {
    [FRIT_BOOL] = {"b1", "?"},    [FRIT_INT8] = {"i1", "b"},      [FRIT_UINT8] = {"u1", "B"},
    [FRIT_INT16] = {"i2", "h"},   [FRIT_UINT16] = {"u2", "H"},    [FRIT_INT32] = {"i4", "i"},
    [FRIT_UINT32] = {"u4", "I"},  [FRIT_INT64] = {"i8", "ql"},    [FRIT_UINT64] = {"u8", "QL"},
    [FRIT_FLOAT16] = {"f2", "e"}, [FRIT_BFLOAT16] = {"V2", ""},   [FRIT_FLOAT32] = {"f4", "f"},
    [FRIT_FLOAT64] = {"f8", "d"}, [FRIT_COMPLEX64] = {"c8", "F"}, [FRIT_COMPLEX128] = {"c16", "D"},
};

enum { WORD_BYTES = 32 };

typedef struct {
    const fr_subject *subject;
    const char *start, *next;
} parser;

static bool is_one_of(char c, const char *set) { return c && strchr(set, c); }
static void skip_space(parser *p) { p->next += strspn(p->next, " \t\r\n"); }

static bool take(parser *p, const char *token) {
    skip_space(p);
    if (strncmp(p->next, token, strlen(token)) != 0) return false;
    p->next += strlen(token);
    return true;
}

static frit_status expected(const parser *p, const char *what) {
    return fr_refuse_file(p->subject, "has a damaged header: expected %s at character %d", what,
                          (int)(p->next - p->start));
}

/* Python 2 may have put a u before the quote. */
static bool take_word(parser *p, char *word) {
    skip_space(p);
    const char *open = p->next + (*p->next == 'u');
    const char *close = is_one_of(*open, "'\"") ? strchr(open + 1, *open) : NULL;
    if (!close || close - open > WORD_BYTES) return false;
    memcpy(word, open + 1, (size_t)(close - open - 1));
    word[close - open - 1] = '\0';
    p->next = close + 1;
    return true;
}

static const char *what_it_holds(char kind) {
    if (kind == 'O') return "pickled Python objects";
    if (is_one_of(kind, "SUa")) return "strings";
    if (is_one_of(kind, "Mm")) return "dates or durations";
    return is_one_of(kind, "fc") ? "floats of another width" : "elements of another kind";
}

static frit_status parse_dtype(parser *p, fr_stored *stored) {
    if (take(p, "[") || take(p, "("))
        return fr_refuse_file(p->subject, "holds a structured array; save each of its fields on its own");
    char word[WORD_BYTES];
    if (!take_word(p, word)) return expected(p, "a dtype");
    const char *code = word + is_one_of(word[0], "<>=|");
    stored->big_endian = word[0] == '>';
    for (stored->dtype = 0; stored->dtype < FR_DTYPE_COUNT; stored->dtype++)
        if (!strcmp(code, spellings[stored->dtype].code) || !strcmp(code, frit_dtype_name(stored->dtype)) ||
            (is_one_of(code[0], spellings[stored->dtype].letters) && !code[1]))
            return FRIT_OK;
    return fr_refuse_file(p->subject, "holds %s ('%s'), for which Frit has no dtype", what_it_holds(code[0]),
                          word);
}

/* One that overflows becomes the largest, which no shape allows. Python 2 may have put an L after it. */
static bool take_extent(parser *p, int64_t *extent) {
    skip_space(p);
    const char *first = p->next;
    for (*extent = 0; *p->next >= '0' && *p->next <= '9'; p->next++)
        *extent = *extent < INT64_MAX / 10 ? *extent * 10 + (*p->next - '0') : INT64_MAX;
    if (p->next == first) return false;
    p->next += *p->next == 'L';
    return true;
}

static frit_status parse_shape(parser *p, fr_stored *stored) {
    const char *close = take(p, "(") ? ")" : take(p, "[") ? "]" : NULL;
    if (!close) return expected(p, "a shape");
    for (stored->ndim = 0; !take(p, close);) {
        if (stored->ndim == FRIT_MAX_RANK)
            return fr_refuse_file(p->subject, "holds an array of more than %d axes", FRIT_MAX_RANK);
        if (take(p, "-")) return fr_refuse_file(p->subject, "has a negative extent in its shape");
        if (!take_extent(p, &stored->shape[stored->ndim++])) return expected(p, "an extent");
        if (!take(p, ",") && *p->next != *close) return expected(p, "a comma");
    }
    return FRIT_OK;
}

static frit_status parse_flag(parser *p, bool *flag) {
    *flag = take(p, "True");
    return *flag || take(p, "False") ? FRIT_OK : expected(p, "True or False");
}

frit_status fr_parse_npy_header(const fr_subject *subject, const char *text, fr_stored *stored,
                                bool *column_major) {
    enum { DESCR, FORTRAN_ORDER, SHAPE, KEY_COUNT };
    static const char *const keys[KEY_COUNT] = {"descr", "fortran_order", "shape"};
    parser p = {subject, text, text};
    if (!take(&p, "{")) return expected(&p, "a dictionary");
    fr_mask seen = 0;
    while (!take(&p, "}")) {
        char word[WORD_BYTES];
        if (!take_word(&p, word) || !take(&p, ":")) return expected(&p, "a key");
        int key = 0;
        while (key < KEY_COUNT && strcmp(word, keys[key]) != 0) key++;
        if (key == KEY_COUNT || fr_has(seen, key))
            return fr_refuse_file(subject, "has an unknown or repeated key '%s' in its header", word);
        seen |= fr_bit(key);
        frit_status status = key == DESCR   ? parse_dtype(&p, stored)
                             : key == SHAPE ? parse_shape(&p, stored)
                                            : parse_flag(&p, column_major);
        if (status != FRIT_OK) return status;
        if (!take(&p, ",") && *p.next != '}') return expected(&p, "a comma");
    }
    for (int key = 0; key < KEY_COUNT; key++)
        if (!fr_has(seen, key)) return fr_refuse_file(subject, "has no '%s' in its header", keys[key]);
    skip_space(&p);
    if (*p.next) return expected(&p, "only padding");
    if (fr_stored_bytes(stored) >= 0) return FRIT_OK;
    return fr_refuse_file(subject, "claims shape %s, which is too large",
                          FR_SHAPE_TEXT(stored->shape, stored->ndim));
}

void fr_append_npy_header(fr_text *text, const frit_array *a, bool column_major) {
    fr_append(text, "{'descr': '%c%s', 'fortran_order': %s, 'shape': %s, }",
              fr_item_bytes(a->dtype) == 1 ? '|' : '<', spellings[a->dtype].code,
              column_major ? "True" : "False", FR_SHAPE_TEXT(a->shape, a->ndim));
}
