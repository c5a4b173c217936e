// What a view shows, as a profile file of its own.

#ifndef PPPROFILER_TOOLS_WRITE_VIEWFILE_H
#define PPPROFILER_TOOLS_WRITE_VIEWFILE_H

#include "analysis/View.h"

namespace ppprofiler {

/// The file has call trees only: no events, and no histograms of durations.
std::string fileOfView(const View &Shown);

} // namespace ppprofiler

#endif
