#ifndef FRIT_STATISTICS_H
#define FRIT_STATISTICS_H

#include "frit/common.h"

#endif
