// A program without probes, around a test that is built as a library with
// -Dmain=libraryMain. The runtime is then the one that the library loads.

int libraryMain(int Argc, char **Argv);

int main(int Argc, char **Argv) { return libraryMain(Argc, Argv); }
