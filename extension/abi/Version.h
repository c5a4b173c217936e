// The version of the probe ABI, which is everything in this folder and how a
// library joins the runtime. Assembly includes this.

#ifndef PPPROFILER_EXTENSION_ABI_VERSION_H
#define PPPROFILER_EXTENSION_ABI_VERSION_H

#define PPPROFILER_ABI_VERSION 3

#endif
