"""Describes a profile of over 100,000 call paths, for write_profile.py."""

print("process ./many wall=1s\nthread many\nmain")
for outer in range(320):
    print(f"  outer{outer} self={outer}us")
    for inner in range(320):
        print(f"    inner{inner} calls={inner + 1} self={inner * outer}ns")
