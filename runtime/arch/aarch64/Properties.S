// The note of an object whose functions start with landing pads, sign the
// return addresses that they save, and return only to where they were called
// from, as a guarded control stack demands.

#define NT_GNU_PROPERTY_TYPE_0 5
#define GNU_PROPERTY_AARCH64_FEATURE_1_AND 0xc0000000
#define FEATURE_BTI 1
#define FEATURE_PAC 2
#define FEATURE_GCS 4

  .pushsection .note.gnu.property, "a", @note
  .p2align 3
  .long 4, 16, NT_GNU_PROPERTY_TYPE_0
  .asciz "GNU"
  .long GNU_PROPERTY_AARCH64_FEATURE_1_AND, 4, FEATURE_BTI | FEATURE_PAC | FEATURE_GCS, 0
  .popsection
