#include "../function.h"

const definition linalg_functions[] = {
    {0},
};
