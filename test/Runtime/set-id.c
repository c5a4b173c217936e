// A program that gains privileges records nothing, wherever it is told to.
//
// Neither Windows nor qemu has set-id programs.
// UNSUPPORTED: emulator
// REQUIRES: root
// RUN: %clang -O2 %s -o program && chgrp nogroup program && chmod g+s program
// RUN: %check --modes=profile,trace %s $PWD/program
// RUN: PPPROFILER_MODE=csv ./program && test ! -e ppprofile.csv
// RUN: PPPROFILER_FILE=chosen ./program && test ! -e chosen
// RUN: chmod g-s,u+s program && chown nobody program && chmod u+s program
// RUN: chmod 777 . && PPPROFILER_FILE=chosen ./program && test ! -e chosen
//
// EXPECT: files = 0

#include "TestProgram.h"

#include <sys/auxv.h>

int main(void) { REQUIRE(getauxval(AT_SECURE)); }
