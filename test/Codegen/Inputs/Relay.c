// C that an exception passes through.

void relay(void (*Callback)(void)) {
  Callback();
  __asm__ volatile("");
}
