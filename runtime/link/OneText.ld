/* Keeps each file's templates and inline functions next to its other code, as
   core/OwnCode.h needs. A program's link would put them after all of it. */
SECTIONS { .text : { *(.text .text.*) } }
