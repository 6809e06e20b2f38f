#ifndef FRIT_FILES_H
#define FRIT_FILES_H

#include "frit/common.h"

#endif
