#include "cpu/routines.h"

frit_status fr_cpu_scan(const fr_routine_call *call) {
    return fr_report(FRIT_ERROR_UNAVAILABLE, "%s: not implemented", fr_primitives[call->op].name);
}
