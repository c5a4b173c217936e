// Tiny virtual and recursive calls: every rule of a Boost.Spirit Classic
// grammar is a virtual function. It recognises a generated program.

#include "Workload.h"

#define BOOST_BIND_GLOBAL_PLACEHOLDERS
#include <boost/spirit/include/classic_core.hpp>
#include <cstdio>
#include <string>

namespace spirit = boost::spirit::classic;

static std::string makeExpression(uint64_t &Seed, int Depth) {
  static const char *const Operators[] = {"+", "-", "*", "/", "<", "==", "&&"};
  const uint32_t Kind = nextRandom(&Seed, Depth > 0 ? 8 : 2);
  if (Kind < 2)
    return (Kind ? "x" : "") + std::to_string(nextRandom(&Seed, 100));
  const std::string Left = makeExpression(Seed, Depth - 1);
  const std::string Right = makeExpression(Seed, Depth - 1);
  if (Kind == 2)
    return "max(" + Left + ",-" + Right + ")";
  const std::string Both = Left + Operators[nextRandom(&Seed, 7)] + Right;
  return Kind == 3 ? "(" + Both + ")" : Both;
}

static std::string makeProgram() {
  uint64_t Seed = firstSeed();
  std::string Text;
  for (int I = 0; I < 3000; ++I) {
    const std::string Line = "total=" + makeExpression(Seed, 5) + ";";
    Text +=
        I % 3 ? Line : "while(" + makeExpression(Seed, 2) + "){" + Line + "}";
  }
  return Text;
}

int main(int Argc, char **Argv) {
  long Numbers = 0;
  auto CountNumber = [&](const char *, const char *) { ++Numbers; };

  spirit::rule<> Letter, Digit, Name, Number, Call, Atom, Unary, Product, Sum,
      Comparison, Expression, Statement, Program;
  Letter = spirit::range_p('a', 'z');
  Digit = spirit::range_p('0', '9');
  Name = Letter >> *(Letter | Digit);
  Number = +Digit;
  Call = Name >> '(' >> Expression % ',' >> ')';
  Atom = Number[CountNumber] | Call | Name | ('(' >> Expression >> ')');
  Unary = ('-' >> Unary) | Atom;
  Product = Unary % (spirit::ch_p('*') | '/');
  Sum = Product % (spirit::ch_p('+') | '-');
  Comparison = Sum % (spirit::str_p("==") | '<');
  Expression = Comparison % "&&";
  Statement = ("while(" >> Expression >> ')' >> Statement) |
              ('{' >> *Statement >> '}') | (Name >> '=' >> Expression >> ';');
  Program = *Statement;

  const std::string Text = makeProgram();
  for (long Unit = 4 * unitsOfWork(Argc, Argv); Unit > 0; --Unit)
    if (!spirit::parse(Text.c_str(), Program).full)
      return 1;
  std::printf("%ld\n", Numbers);
}
