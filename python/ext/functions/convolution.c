#include "../function.h"

const definition convolution_functions[] = {
    {0},
};
