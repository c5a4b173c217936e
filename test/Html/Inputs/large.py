"""large.py wide|deep|lengthy|long: describes a large profile, for write_profile.py."""

import sys

print("process ./large wall=1s\nthread large")
if sys.argv[1] == "wide":
    print("main")
    for outer in range(200):
        print(f"  outer{outer} self={outer}us")
        for inner in range(200):
            print(f"    inner{inner} calls={inner + 1} self={inner * outer}ns")
elif sys.argv[1] == "deep":
    for depth in range(120):
        print(f"{'  ' * depth}level{depth + 1} self=1ms")
elif sys.argv[1] == "lengthy":
    print("main @main.c:1 self=1ms")
    for line in range(2, 400):
        print(f"site loop @main.c:{line} count=1")
else:
    for call in range(20000):
        print(f"at {call * 10}us enter tick\nat {call * 10 + 5}us exit")
    print("thread nested")
    for depth in range(10):
        print(f"at {depth}ms enter descend")
    for depth in range(10):
        print(f"at {100 + depth}ms exit")
