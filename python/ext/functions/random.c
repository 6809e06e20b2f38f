#include "../function.h"

const definition random_functions[] = {
    {0},
};
