#include "../function.h"

const definition product_functions[] = {
    {0},
};
