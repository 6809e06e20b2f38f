#ifndef FRIT_ORDER_H
#define FRIT_ORDER_H

#include "frit/common.h"

#endif
