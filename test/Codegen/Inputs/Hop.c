// A tail call in another file, which may or may not be instrumented.

long hop(long Left, long (*Next)(long)) { return Next(Left); }
