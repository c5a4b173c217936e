// void relay(void (*Callee)()), with a frame of WORDS words.

asm(R"(
  .text
  .globl relay
  .type relay, @function
relay:
  .cfi_startproc
  sub $8 * )" WORDS R"(, %rsp
  .cfi_adjust_cfa_offset 8 * )" WORDS R"(
  call *%rdi
  add $8 * )" WORDS R"(, %rsp
  .cfi_def_cfa_offset 8
  ret
  .cfi_endproc
  .size relay, . - relay
  # Code that no symbol covers.
  ret
)");
