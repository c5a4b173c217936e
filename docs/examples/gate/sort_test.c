// A unit test, and the code that it tests. With -DNO_EARLY_EXIT the result is
// still right, but it takes many more comparisons.

enum { Count = 200 };

static int isLess(int Left, int Right) { return Left < Right; }

static void insertionSort(int *Values) {
  for (int Next = 1; Next < Count; ++Next) {
    for (int At = Next; At > 0; --At) {
      int Value = Values[At];
      if (isLess(Value, Values[At - 1])) {
        Values[At] = Values[At - 1];
        Values[At - 1] = Value;
        continue;
      }
#ifndef NO_EARLY_EXIT
      break;
#endif
    }
  }
}

int main(void) {
  int Values[Count];
  for (int Index = 0; Index < Count; ++Index)
    Values[Index] = Index ^ 3;
  insertionSort(Values);
  for (int Index = 0; Index < Count; ++Index)
    if (Values[Index] != Index)
      return 1;
  return 0;
}
