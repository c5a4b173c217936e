/* Controls the profile from inside the program, in C and C++.
 *
 * There is nothing to link. With another compiler, or with profiling off,
 * every function here does nothing. */

#ifndef PPPROFILER_H
#define PPPROFILER_H

#include <stddef.h>

#if defined(__clang__)
#define PPPROFILER_INLINE_                                                     \
  __inline__ __attribute__((always_inline, unused, no_instrument_function))
#elif defined(__GNUC__)
#define PPPROFILER_INLINE_ __inline__ __attribute__((always_inline, unused))
#elif defined(_MSC_VER)
#define PPPROFILER_INLINE_ __inline
#else
#define PPPROFILER_INLINE_ inline
#endif

#ifdef __cplusplus
#define PPPROFILER_BYTES_OF_(object) reinterpret_cast<const char *>(&(object))
#else
#define PPPROFILER_BYTES_OF_(object) ((const char *)&(object))
#endif

/* PPProfiler's compiler knows this function by its label, and turns calls to it
 * into calls to the runtime. */
#if defined(__clang__)
static PPPROFILER_INLINE_ int
ppprofiler_request_(int request,
                    const char *text) __asm__("__ppp1_header_request");
#endif
static PPPROFILER_INLINE_ int ppprofiler_request_(int request,
                                                  const char *text) {
  (void)request;
  (void)text;
  return 0;
}

/* Resumes recording in all threads. A program starts with recording on. */
static PPPROFILER_INLINE_ void ppprofiler_start(void) {
  (void)ppprofiler_request_(1, "");
}

/* Stops counting calls and time in all threads. */
static PPPROFILER_INLINE_ void ppprofiler_stop(void) {
  (void)ppprofiler_request_(2, "");
}

/* Forgets all calls and time so far. */
static PPPROFILER_INLINE_ void ppprofiler_reset(void) {
  (void)ppprofiler_request_(3, "");
}

/* Writes the profile so far to path, where %e, %p and %h are expanded as in
 * PPPROFILER_FILE. Returns 0, or -1 if nothing was written. */
static PPPROFILER_INLINE_ int ppprofiler_snapshot(const char *path) {
  return ppprofiler_request_(4, path) - 1;
}

/* Begins a region, which appears in the profile like a function called name,
 * below the calling function. The name is copied. The region ends at the latest
 * when that function returns. */
static PPPROFILER_INLINE_ void ppprofiler_region_begin(const char *name) {
  (void)ppprofiler_request_(5, name);
}

/* Ends the innermost region that the calling function began, if any. */
static PPPROFILER_INLINE_ void ppprofiler_region_end(void) {
  (void)ppprofiler_request_(6, "");
}

/* Adds count to the items, such as requests, that the thread's innermost open
 * region has handled. The gate then compares that region's cost per item. */
static PPPROFILER_INLINE_ void ppprofiler_region_items(unsigned long count) {
  (void)ppprofiler_request_(7, PPPROFILER_BYTES_OF_(count));
}

struct ppprofiler_block_ {
  const volatile void *start;
  size_t size;
};

static PPPROFILER_INLINE_ const char *
ppprofiler_describe_(struct ppprofiler_block_ *block,
                     const volatile void *start, size_t size) {
  block->start = start;
  block->size = size;
  return PPPROFILER_BYTES_OF_(*block);
}

/* Says that a pool of the program's own has handed out size bytes at start. If
 * the heap is tracked, they count for the calling path, and no longer for the
 * one that allocated the pool's memory. */
static PPPROFILER_INLINE_ void
ppprofiler_pool_allocated(const volatile void *start, size_t size) {
  struct ppprofiler_block_ block;
  (void)ppprofiler_request_(64, ppprofiler_describe_(&block, start, size));
}

/* Says that all such blocks in the size bytes at start have gone back to their
 * pool. A size of 0 means the one block at start. */
static PPPROFILER_INLINE_ void ppprofiler_pool_freed(const volatile void *start,
                                                     size_t size) {
  struct ppprofiler_block_ block;
  (void)ppprofiler_request_(65, ppprofiler_describe_(&block, start, size));
}

#ifdef __cplusplus
extern "C++" {
namespace ppprofiler {

/* A region that lasts as long as a local variable. */
class Region {
public:
  PPPROFILER_INLINE_ explicit Region(const char *name) {
    ppprofiler_region_begin(name);
  }
  PPPROFILER_INLINE_ ~Region() { ppprofiler_region_end(); }

private:
  Region(const Region &);
  Region &operator=(const Region &);
};

} /* namespace ppprofiler */
}
#endif

#undef PPPROFILER_BYTES_OF_
#undef PPPROFILER_INLINE_

#endif
