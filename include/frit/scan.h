#ifndef FRIT_SCAN_H
#define FRIT_SCAN_H

#include "frit/common.h"

#endif
