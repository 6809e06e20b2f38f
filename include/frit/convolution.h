#ifndef FRIT_CONVOLUTION_H
#define FRIT_CONVOLUTION_H

#include "frit/common.h"

#endif
