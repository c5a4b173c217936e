// What a view shows, as a profile file of its own.

#ifndef PPPROFILER_TOOLS_EXPORT_VIEWFILE_H
#define PPPROFILER_TOOLS_EXPORT_VIEWFILE_H

#include "analysis/View.h"

namespace ppprofiler {

/// The file has calls and times only: no events, and no other metric.
std::string fileOfView(const View &Shown);

} // namespace ppprofiler

#endif
