#ifndef FRIT_PRODUCT_H
#define FRIT_PRODUCT_H

#include "frit/common.h"

#endif
