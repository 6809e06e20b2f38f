#include "../function.h"

const definition interchange_functions[] = {
    {0},
};
