#ifndef FRIT_NUMERIC_H
#define FRIT_NUMERIC_H

#include "frit/common.h"

#endif
