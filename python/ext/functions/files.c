#include "../function.h"

const definition file_functions[] = {
    {0},
};
