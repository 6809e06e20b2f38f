#include "../function.h"

const definition numeric_functions[] = {
    {0},
};
