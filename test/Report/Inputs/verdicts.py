#!/usr/bin/env python3
"""Prints each test of diff's JSON as "NAME: VERDICT BASE -> NEW", with its work."""

import json
import sys

for test in json.load(sys.stdin)["gate"]["tests"]:
    work = test["work"]
    print(f"{test['name']}: {test['verdict']} {work['base']} -> {work['new']}")
