// A profile's access list has one entry, for its user, as it holds the command
// line. Wine stores that list as a mode, in which the user's group counts as the
// user.
//
// RUN: umask 0 && %clang -O2 %s -o %t && PPPROFILER_FILE=own.ppp %t
// RUN: stat --format=%%a own.ppp | grep -x '..0'
// RUN: %ppprofiler report own.ppp | grep -w main

int main(void) { return 0; }
