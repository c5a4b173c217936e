// Hooks whose effects the program reads.

int Entries, Exits;

void __ppp_enter(const char *Name) { Entries += Name[0] != 0; }
void __ppp_exit(const char *Name) { Exits += Name[0] != 0; }
