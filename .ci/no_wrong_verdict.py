"""Reads the output of `mergeproof test --format json`. Fails on any mismatch but `unknown`."""

import json
import sys
from typing import Any


def main() -> int:
    rows: list[dict[str, Any]] = json.load(sys.stdin)["scenarios"]
    failed = [row for row in rows if not row["passed"]]
    for row in failed:
        print(f"{row['scenario']}: {row['verdict']}, expected {row['expected']}")
    print(f"{len(rows) - len(failed)} of {len(rows)} as expected")
    return 0 if all(row["verdict"] == "unknown" for row in failed) else 1


if __name__ == "__main__":
    sys.exit(main())
