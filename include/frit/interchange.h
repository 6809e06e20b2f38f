#ifndef FRIT_INTERCHANGE_H
#define FRIT_INTERCHANGE_H

#include "frit/common.h"

#endif
