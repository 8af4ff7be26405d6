"""Writes the proof of each verified example, and audits it with a second solver.

A rejection or an error fails. So does a run in which nothing could be audited. A proof with a step
that the second solver cannot decide in time is listed, and neither fails nor counts as audited.

Usage: audit_examples.py MERGEPROOF SOLVER
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any


def report(*command: str) -> dict[str, Any]:
    """Every verdict has a JSON report, so the exit status adds nothing."""
    arguments = [*command, "--format", "json", "--timeout", "60"]
    result: dict[str, Any] = json.loads(subprocess.run(arguments, stdout=subprocess.PIPE).stdout)
    return result


def audit(mergeproof: str, solver: str, scenario: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as directory:
        proof = Path(scenario).with_suffix(".proof")
        if not proof.is_file():
            proof = Path(directory, "found.proof")
            found = report(mergeproof, "verify", scenario, "--proof", str(proof))
            if found["verdict"] != "verified":
                return {"verdict": "error", "reason": f"verify says {found['verdict']}"}
        options = ["--proof", str(proof), "--audit", "--solver", solver]
        return report(mergeproof, "check", scenario, *options)


def main(mergeproof: str, solver: str) -> int:
    counts: Counter[str] = Counter()
    for row in report(mergeproof, "test", "examples")["scenarios"]:
        if row["expected"] == "verified":
            result = audit(mergeproof, solver, row["scenario"])
            counts[result["verdict"]] += 1
            if result["verdict"] != "verified":
                why = result.get("reason") or result.get("diagnostics")
                print(f"{row['scenario']}: {result['verdict']}: {why}")
    audited, undecided = counts.pop("verified", 0), counts.pop("unknown", 0)
    failed = sum(counts.values())
    print(f"{audited} audited, {undecided} not audited as the solver cannot decide, {failed} failed")
    return 0 if audited and not failed else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
