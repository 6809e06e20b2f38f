#ifndef FRIT_ARRANGE_H
#define FRIT_ARRANGE_H

#include "frit/common.h"

#endif
