#include "../function.h"

const definition scan_functions[] = {
    {0},
};
