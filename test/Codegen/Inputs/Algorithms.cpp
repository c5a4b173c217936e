// Loops that stock clang vectorises, behind the usual layers of C++.

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

template <size_t N>
static float dot(const std::array<float, N> &A, const std::array<float, N> &B) {
  return std::inner_product(A.begin(), A.end(), B.begin(), 0.0F);
}

static unsigned reversed(unsigned Value, int Bits) {
  unsigned Result = 0;
  for (int I = 0; I < Bits; ++I)
    Result |= (Value >> I & 1) << (Bits - 1 - I);
  return Result;
}

void project(std::vector<float> &Out, const std::array<float, 2> *Points,
             std::array<float, 2> Axis) {
  for (size_t I = 0, Size = Out.size(); I < Size; ++I)
    Out[I] = dot(Points[I], Axis);
}

void reverseAll(std::vector<unsigned> &Values) {
  std::transform(Values.begin(), Values.end(), Values.begin(),
                 [](unsigned Value) { return reversed(Value, 5); });
}

void reverseOdd(std::vector<uint8_t> &Values) {
  for (uint8_t &Value : Values)
    Value = Value & 1 ? reversed(Value, 3) : Value;
}

long countPalindromes(const std::vector<unsigned> &Values) {
  return std::count_if(Values.begin(), Values.end(), [](unsigned Value) {
    return Value < 16 && reversed(Value, 4) == Value;
  });
}

int largest(const std::vector<int> &Values) {
  int Most = 0;
  for (int Value : Values)
    Most = std::max(Most, std::clamp(Value, -100, 100));
  return Most;
}

int sum(const std::vector<std::vector<int>> &Rows) {
  int Sum = 0;
  for (const std::vector<int> &Row : Rows)
    Sum += std::accumulate(Row.begin(), Row.end(), 0);
  return Sum;
}
