"""How often a line that is no item, person or expert goes unnoticed, and a clean table is asked about.

All the tables are simulated. Run `python -m benchmarks.tables [TABLES [READER...]]`.
"""

import sys
from collections import Counter

from tests.analyses.intruders import ALIKE, TRIALS

FRESH = 200_000  # the rules were tuned on lower seeds


def main(tables, readers):
    for reader in readers or TRIALS:
        for messy in (True, False):
            outcomes = Counter(TRIALS[reader](seed, messy) for seed in range(FRESH, FRESH + tables))
            clean, asked = outcomes.pop("clean", 0), outcomes.pop("asked", 0)
            alike = sum(times for outcome, times in outcomes.items() if outcome.startswith(ALIKE))
            print(
                f"{reader}, {'with added lines' if messy else 'clean'}: of {tables}, {clean} read rightly, "
                f"{asked} asked about, {outcomes.total()} silently wrong ({alike} with valid values)",
                flush=True,
            )
            for outcome, times in outcomes.most_common(10):
                print(f"    {times} × {outcome}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000, sys.argv[2:])
