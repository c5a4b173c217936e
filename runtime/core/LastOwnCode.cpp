#include "OwnCode.h"

void ppprofiler::rt::lastOwnCode() {}
