#include "../function.h"

const definition statistics_functions[] = {
    {0},
};
