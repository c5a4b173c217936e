#include <stdio.h>

int work(int Value);

int main(void) {
  int Sum = 0;
  for (int I = 0; I < 10; I++)
    Sum += work(I);
  printf("sum %d\n", Sum);
  return 0;
}
