#include "../function.h"

const definition order_functions[] = {
    {0},
};
