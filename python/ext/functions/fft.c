#include "../function.h"

const definition fft_functions[] = {
    {0},
};
