#ifndef FRIT_RANDOM_H
#define FRIT_RANDOM_H

#include "frit/common.h"

#endif
