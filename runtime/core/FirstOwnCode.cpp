#include "OwnCode.h"

void ppprofiler::rt::firstOwnCode() {}
