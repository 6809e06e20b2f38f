#ifndef FRIT_LINALG_H
#define FRIT_LINALG_H

#include "frit/common.h"

#endif
