#include "../function.h"

const definition arrangement_functions[] = {
    {0},
};
