#!/bin/sh
# Names everything that the Makefile needs from the system and cannot find. Reads CC and PYTHON.

status=0
missing() {
    echo "Frit needs $1 (Debian and Ubuntu: apt install $2)." >&2
    status=1
}
python_runs() { "$PYTHON" -c "$1" >/dev/null 2>&1; }

echo '#include <pthread.h>' | $CC -std=c11 -fsyntax-only -x c - >/dev/null 2>&1 ||
    missing "a C compiler with the C library's headers; '$CC' is not one, and CC= names another" build-essential

if python_runs 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    python_runs 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' ||
        missing "Python's headers, Python.h" python3-dev
    python_runs 'import ensurepip, venv' || missing "Python's venv and ensurepip modules" python3-venv
else
    missing "Python 3.11 or later; '$PYTHON' is not, and PYTHON= names another" "python3 python3-dev python3-venv"
fi
exit $status
