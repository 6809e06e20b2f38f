#ifndef FRIT_FFT_H
#define FRIT_FFT_H

#include "frit/common.h"

#endif
